// Binary serialisation for messages between MPI ranks.
#pragma once

#include <cstddef>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace pnsim {

/// Serialises values for another process of the same build. The same call packs them or, if the archive was made from
/// bytes, unpacks them. A type that is not trivially copyable lists its members in a function
/// `serialize(Archive&, Type&)`.
class Archive {
public:
    Archive() = default;
    explicit Archive(std::string_view bytes) : unread_(bytes), unpacks_(true) {}

    template <class... Values>
    Archive& operator()(Values&... values) {
        (one(values), ...);
        return *this;
    }

    [[nodiscard]] const std::string& bytes() const { return packed_; }

private:
    template <class Value>
    void one(Value& value) {
        if constexpr (std::is_trivially_copyable_v<Value>) {
            copy(&value, sizeof value);
        } else if constexpr (requires { value.has_value(), *value; }) {
            bool present = value.has_value();
            one(present);
            if (!present) return value.reset();
            if (!value) value = typename Value::value_type{};
            one(*value);
        } else if constexpr (requires { value.resize(0); }) {
            std::size_t size = value.size();
            one(size);
            value.resize(size);
            if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
                copy(value.data(), size * sizeof(typename Value::value_type));
            } else {
                for (auto& item : value) one(item);
            }
        } else {
            serialize(*this, value);
        }
    }

    void copy(void* value, std::size_t size) {
        if (size == 0) return;
        if (unpacks_) {
            if (size > unread_.size()) throw std::runtime_error("the ranks are not the same build of pnsim.");
            std::memcpy(value, unread_.data(), size);
            unread_.remove_prefix(size);
        } else {
            packed_.append(static_cast<const char*>(value), size);
        }
    }

    std::string packed_;
    std::string_view unread_;
    bool unpacks_ = false;
};

}  // namespace pnsim
