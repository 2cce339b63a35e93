// Drives one headless Chromium through its DevTools protocol, as a reader would: with a screen, a keyboard and paper.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace pnsim::test {

/// The protocol runs over a pair of pipes, so the browser opens no port. A fault throws std::runtime_error.
class Browser {
public:
    /// Starts `chromium` from the PATH, with its profile in that folder.
    explicit Browser(const std::filesystem::path& folder);
    Browser(const Browser&) = delete;
    Browser(Browser&&) = delete;
    Browser& operator=(const Browser&) = delete;
    Browser& operator=(Browser&&) = delete;
    ~Browser();

    void set_screen(int width, int height);
    /// Lays pages out with the styles for "print". An empty medium ends that.
    void set_medium(const std::string& medium);
    void open(const std::filesystem::path& file);
    /// Returns the value of a JavaScript expression, after waiting for it if it is a promise. It may use `$` for the
    /// first element that matches a selector, and `$$` for an array of all.
    nlohmann::json evaluate(const std::string& expression);
    void press_enter();
    /// Returns the page on A4 as a PDF file, in base 64.
    std::string print();

    /// The exceptions that the scripts of the pages have thrown.
    std::vector<std::string> script_errors;

private:
    nlohmann::json call(const std::string& method, const nlohmann::json& parameters = nlohmann::json::object());
    nlohmann::json next_message();

    pid_t process_ = 0;
    int to_browser_ = -1;
    int from_browser_ = -1;
    std::string unread_;
    std::string session_;
    int last_id_ = 0;
    bool has_loaded_ = false;
};

}  // namespace pnsim::test
