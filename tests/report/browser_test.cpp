// The page as its readers meet it: on a desktop, on a phone, at the keyboard and on paper.
#include "support/browser.hpp"

#include <memory>

#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using nlohmann::json;

std::string without_blanks(std::string text) {
    std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n' || letter == '\f'; });
    return text;
}

std::size_t occurrences(const std::string& part, const std::string& text) {
    std::size_t count = 0;
    for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + part.size())) ++count;
    return count;
}

class InABrowser : public testing::Test {
protected:
    void SetUp() override {
        if (shell_.run("command -v chromium").status != 0) GTEST_SKIP() << "chromium is not on the PATH";
        browser_ = std::make_unique<Browser>(shell_.folder());
        browser_->set_screen(1280, 720);
    }
    void TearDown() override {
        if (browser_) {
            EXPECT_THAT(browser_->script_errors, testing::IsEmpty());
        }
    }

    void open_page_of(const std::string& command) {
        const Reply reply = shell_.run("pnsim " + command + " --html p.html");
        ASSERT_EQ(reply.status, 0) << reply.err;
        browser_->open(shell_.folder() / "p.html");
    }

    json evaluate(const std::string& expression) { return browser_->evaluate(expression); }

    /// Prints the page, and reads the paper back to find all that the screen had: each cell as often as it was there,
    /// the words of the net, and the key.
    void expect_all_on_paper(const std::filesystem::path& page) {
        constexpr int printable_width = 703;  // A4 less the margins, in pixels
        browser_->set_screen(printable_width, 1000);
        browser_->open(page);
        std::map<std::string, std::size_t> wanted;
        for (const json& text :
             evaluate(R"($$('.table th, .table td:not(.h), #net text:not(.tokens), #key li, .answer strong')
                .map((one) => one.textContent + (one.matches('.n') ? one.nextSibling.textContent : '')))"))
            ++wanted[without_blanks(text)];
        wanted.erase("");
        EXPECT_GT(wanted.size(), 20U) << page;
        shell_.write("printed", browser_->print());
        const std::string paper = without_blanks(shell_.run("base64 -d printed | pdftotext -raw - -").out);
        for (const auto& [text, count] : wanted)
            EXPECT_GE(occurrences(text, paper), count) << page << " lacks " << text;
        // A browser shrinks a page that is too wide, and a frame may clip words that are still in the file.
        browser_->set_medium("print");
        EXPECT_EQ(
            evaluate(
                R"($$('html, .table, .on-paper, #net').filter((one) => one.scrollWidth > one.clientWidth + 1).length)"),
            0)
            << page;
        browser_->set_medium("");
    }

    Shell shell_;
    std::unique_ptr<Browser> browser_;
};

TEST_F(InABrowser, EveryExamplePrintsWhole) {
    if (shell_.run("command -v pdftotext").status != 0) GTEST_SKIP() << "pdftotext is not on the PATH";
    const Reply reply = shell_.run(R"(set -e
        mkdir pages
        for model in pnml/*.pn pnml/*.pnml; do
            pnsim run $model --until 60 --replications 4 --html pages/$(basename $model).html
        done
        pnsim solve pnml/production-line.pn --until 20 --every 10 --html pages/ten-digits.html
        pnsim sweep pnml/production-line.pn --until 60 --replications 4 --vary room=2,4 --vary uptime=9,90 --all --html pages/wide.html
        long=the_name_of_a_station_that_goes_on_without_a_blank
        echo "come: -> q[1] delay 1
              place q[31]
              for i in 1..30: $long[i]: q[i] -> q[i + 1] delay 0.5" >long.pn
        pnsim run long.pn --until 60 --html pages/long.html)");
    ASSERT_EQ(reply.status, 0) << reply.err;
    int pages = 0;
    for (const auto& page : std::filesystem::directory_iterator(shell_.folder() / "pages")) {
        expect_all_on_paper(page.path());
        ++pages;
    }
    EXPECT_GT(pages, 30);

    // The long net is too small to read when it is whole. Each of its labels must lie in a part that is large enough.
    browser_->open(shell_.folder() / "pages/long.html");
    EXPECT_EQ(evaluate(R"($$('#net text:not(.tokens)').filter((text) => {
        const shift = text.closest('.graph').transform.baseVal.consolidate().matrix.e;
        const middle = text.getBBox().x + text.getBBox().width / 2 + shift;
        return !$$('#enlarged svg').map((part) => part.viewBox.baseVal).some(({x, width}) => width < 1200 && x < middle && middle < x + width);
    }).length)"),
              0);
}

TEST_F(InABrowser, TheAnswersAreOnTheFirstScreenAndAPhoneCanReadTheRest) {
    const std::string seen_at_first =
        "$$('.answer').filter((one) => one.getBoundingClientRect().bottom <= innerHeight).map((one) => "
        "one.firstChild.textContent)";
    const json questions{"The goal loss(parts) < 10%",
                         "What comes out",
                         "How long it takes",
                         "What is lost",
                         "The bottleneck",
                         "loss(parts)"};
    open_page_of("run pnml/production-line.pn --precision 5% --goal 'loss(parts) < 10%'");
    EXPECT_EQ(evaluate(seen_at_first), questions);
    browser_->set_screen(360, 740);
    EXPECT_EQ(evaluate(seen_at_first), questions);
    EXPECT_EQ(evaluate("document.documentElement.scrollWidth"), 360);

    const std::string chart_text = "$$('figure text').filter((text) => text.checkVisibility())";
    EXPECT_GT(evaluate(chart_text + ".length"), 30);
    EXPECT_GE(evaluate("Math.min(..." + chart_text + R"(.map((text) => parseFloat(getComputedStyle(text).fontSize) *
        text.ownerSVGElement.getBoundingClientRect().width / text.ownerSVGElement.viewBox.baseVal.width)))"),
              11);
    EXPECT_EQ(evaluate(chart_text + R"(.filter((text) => {
        const [own, chart] = [text.getBoundingClientRect(), text.ownerSVGElement.getBoundingClientRect()];
        return own.left < chart.left || own.right > chart.right;
    }).map((text) => text.textContent))"),
              json::array());

    EXPECT_THAT(evaluate(R"($$('.table').filter((frame) => frame.scrollWidth > frame.clientWidth + 50).map((frame) => {
        frame.scrollLeft = 10000;
        return Math.round(frame.querySelector('tbody th').getBoundingClientRect().left - frame.getBoundingClientRect().left);
    }))")
                    .get<std::vector<int>>(),
                testing::AllOf(testing::Not(testing::IsEmpty()), testing::Each(0)));
}

// Arrivals at 2, 4, 6, 8 and services that end at 5 and 8. At 8 the service goes first, although it is listed second.
TEST_F(InABrowser, TheReplayFollowsTheKeyboardAndMarksTheWinnerOfATie) {
    shell_.write("m.pn", "arrive: -> q delay 2\nserve: q -> delay 3, priority 2");
    open_page_of("m.pn --until 9");
    const auto look = [&] {
        return evaluate(R"([$('#status').textContent, $('#p0 .tokens').textContent, $('.fired')?.id ?? '',
            $$('#future tr').map((row) => `${row.cells[0].textContent} ${row.cells[1].textContent}${row.matches('.marked') ? '!' : ''}`).join()])");
    };
    const auto press = [&](const std::string& button, int times) {
        evaluate("$('#" + button + "').focus()");
        for (int i = 0; i < times; ++i) browser_->press_enter();
        EXPECT_EQ(evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(() => "
                           "done(document.activeElement.id))))"),
                  button);
    };
    EXPECT_EQ(evaluate("($('#step').click(), $$('.moving').length > 0)"), true);
    press("step", 1);
    EXPECT_EQ(look(), json({"2. At 4, arrive fires: q = 2", "●●", "t0", "5 serve!,6 arrive"}));
    press("step", 2);
    EXPECT_EQ(look(), json({"4. At 6, arrive fires: q = 2", "●●", "t0", "8 serve!,8 arrive"}));
    press("step", 4);
    const json last{"6. At 8, arrive fires: q = 2", "●●", "t0", "10 arrive,11 serve"};
    EXPECT_EQ(look(), last);
    press("back", 1);
    press("play", 1);
    EXPECT_EQ(look(), last);
    EXPECT_EQ(evaluate("$('#play').textContent"), "Play");
    press("restart", 2);
    EXPECT_EQ(look(), json({"The initial marking; 6 firings follow.", "", "", "2 arrive!"}));
    press("play", 1);
    EXPECT_THAT(evaluate("new Promise((done) => new MutationObserver(() => "
                         "done($('#status').textContent)).observe($('#status'), {childList: true}))")
                    .get<std::string>(),
                testing::ContainsRegex("^[2-6]\\. At"));
}

TEST_F(InABrowser, NamesStayText) {
    const std::string name = "</script></div><img src=x><b>&amp;'";
    shell_.write("m.pn", "net \"" + name + "\"\nparam k = 1\n\"in " + name + "\": -> \"" + name +
                             "\" delay exponential(rate=0.5 * k)\n\"out " + name + "\": \"" + name +
                             "\" -> delay 1\nflow \"" + name + "\" = \"" + name + "\"\nmeasure \"m " + name +
                             "\" = wait(\"" + name + "\")");
    shell_.write("plan.csv", "<i>case,k\n" + name + ",1\nother,1.1\n");
    open_page_of("sweep m.pn --plan plan.csv --label '<i>case' --precision 10%");
    evaluate("$('#step').click()");
    EXPECT_EQ(evaluate("$$('img, b, i').length"), 0);
    EXPECT_EQ(evaluate("$('h1').textContent"), name);
    EXPECT_EQ(evaluate("$('tbody th').textContent"), name);
    EXPECT_THAT(evaluate("$('#status').textContent").get<std::string>(), says("in " + name + " fires"));
    EXPECT_THAT(evaluate("$('#net').textContent").get<std::string>(), says("out " + name));
    EXPECT_THAT(evaluate("$('.answers').textContent").get<std::string>(), says("out " + name, "spent in " + name));
}

}  // namespace
}  // namespace pnsim::test
