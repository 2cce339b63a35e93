#include "support/browser.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>

namespace pnsim::test {
namespace {

using nlohmann::json;

/// Chromium reads commands from descriptor 3 and writes to 4. Ours lie above those, so that moving one there cannot
/// overwrite the other.
std::array<int, 2> pipe_to_hand_over() {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) throw std::runtime_error("no pipe");
    for (int& end : ends) {
        const int moved = fcntl(end, F_DUPFD_CLOEXEC, 5);  // NOLINT(*-vararg)
        close(std::exchange(end, moved));
    }
    return ends;
}

}  // namespace

Browser::Browser(const std::filesystem::path& folder) {
    std::vector<std::string> words{"chromium",
                                   "--headless",
                                   "--disable-gpu",
                                   "--disable-quic",
                                   "--no-first-run",
                                   "--disable-background-networking",
                                   "--disable-component-update",
                                   "--disable-sync",
                                   "--remote-debugging-pipe",
                                   "--user-data-dir=" + (folder / "browser").string(),
                                   "about:blank"};
    if (geteuid() == 0) words.emplace_back("--no-sandbox");
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    const std::array commands = pipe_to_hand_over();
    const std::array replies = pipe_to_hand_over();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, commands[0], 3);
    posix_spawn_file_actions_adddup2(&actions, replies[1], 4);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    const int fault = posix_spawnp(&process_, "chromium", &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(commands[0]);
    close(replies[1]);
    to_browser_ = commands[1];
    from_browser_ = replies[0];
    if (fault != 0) throw std::runtime_error("chromium does not start");
    const json tab = call("Target.createTarget", {{"url", "about:blank"}});
    session_ = call("Target.attachToTarget", {{"targetId", tab.at("targetId")}, {"flatten", true}}).at("sessionId");
    call("Page.enable");
    call("Runtime.enable");
}

// The browser ends when its pipe is closed.
Browser::~Browser() {
    close(to_browser_);
    close(from_browser_);
    waitpid(process_, nullptr, 0);
}

void Browser::set_screen(int width, int height) {
    call("Emulation.setDeviceMetricsOverride",
         {{"width", width}, {"height", height}, {"deviceScaleFactor", 1}, {"mobile", false}});
    call("Emulation.setScrollbarsHidden", {{"hidden", true}});
}

void Browser::set_medium(const std::string& medium) { call("Emulation.setEmulatedMedia", {{"media", medium}}); }

void Browser::open(const std::filesystem::path& file) {
    has_loaded_ = false;
    call("Page.navigate", {{"url", "file://" + file.string()}});
    while (!has_loaded_) next_message();
}

json Browser::evaluate(const std::string& expression) {
    const json reply = call(
        "Runtime.evaluate",
        {{"expression", "(($, $$) => (" + expression +
                            "))((one) => document.querySelector(one), (all) => [...document.querySelectorAll(all)])"},
         {"returnByValue", true},
         {"awaitPromise", true}});
    if (reply.contains("exceptionDetails")) throw std::runtime_error(reply.at("exceptionDetails").dump());
    return reply.at("result").value("value", json());
}

void Browser::press_enter() {
    for (const char* type : {"keyDown", "keyUp"})
        call("Input.dispatchKeyEvent",
             {{"type", type}, {"key", "Enter"}, {"text", "\r"}, {"windowsVirtualKeyCode", 13}});
}

std::string Browser::print() {
    return call("Page.printToPDF", {{"paperWidth", 210 / 25.4},
                                    {"paperHeight", 297 / 25.4},
                                    {"preferCSSPageSize", true},
                                    {"generateTaggedPDF", false}})
        .at("data");
}

json Browser::call(const std::string& method, const json& parameters) {
    json command{{"id", ++last_id_}, {"method", method}, {"params", parameters}};
    if (!session_.empty()) command["sessionId"] = session_;
    const std::string bytes = command.dump() + '\0';
    if (write(to_browser_, bytes.data(), bytes.size()) != std::ssize(bytes))
        throw std::runtime_error("the browser is gone");
    while (true) {
        json reply = next_message();
        if (reply.value("id", 0) != last_id_) continue;
        if (reply.contains("error")) throw std::runtime_error(method + ": " + reply.at("error").dump());
        return std::move(reply.at("result"));
    }
}

json Browser::next_message() {
    constexpr int patience_in_milliseconds = 120'000;
    std::array<char, 1U << 16U> block{};
    while (unread_.find('\0') == std::string::npos) {
        pollfd ready{from_browser_, POLLIN, 0};
        const ssize_t size =
            poll(&ready, 1, patience_in_milliseconds) > 0 ? read(from_browser_, block.data(), block.size()) : 0;
        if (size <= 0) {
            kill(process_, SIGKILL);
            throw std::runtime_error("the browser does not answer");
        }
        unread_.append(block.data(), static_cast<std::size_t>(size));
    }
    const std::size_t end = unread_.find('\0');
    json message = json::parse(unread_.substr(0, end));
    unread_.erase(0, end + 1);
    const std::string event = message.value("method", "");
    if (event == "Page.loadEventFired") has_loaded_ = true;
    if (event == "Runtime.exceptionThrown") script_errors.push_back(message.at("params").dump());
    return message;
}

}  // namespace pnsim::test
