// Classes, attributes and their settings: in each form of file, in modules, in code, and when they are wrong.
#include "net/semantics/fingerprint.hpp"
#include "pnsim/formats/load.hpp"
#include "pnsim/formats/save.hpp"
#include "pnsim/model/build.hpp"
#include "pnsim/net/flatten.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

using testing::ElementsAre;

TEST(Attributes, SurviveEachFormOfFile) {
    // The join keeps the values of `right`, although `left` is the earlier place.
    const Net net = read_net(R"(
        class plain, rush
        attribute weight = 2, due
        place door = [1, 1], order by -class
        place left, right
        part:  door -> left, early   customers fork, where weight > 1, assign weight = 3, assign due = now + weight
        raise: early -> right        delay due, preempt true, memory resume, assign weight = weight * class
        meet:  right, left -> whole  customers join
        leave: whole ->              delay weight, sharing true
        flow jobs = door, left, early, right, whole)",
                             "net.pn");
    EXPECT_THAT(firing_times(net)["leave"], ElementsAre(12, 12));
    for (const char* file : {"copy.pn", "copy.pnml", "copy.csv", "copy.tsv"}) {
        const Net copy = read_net(write_net(net, format_of(file)).text, file);
        EXPECT_EQ(net::fingerprint(copy), net::fingerprint(net)) << file;
        EXPECT_EQ(firing_times(copy), firing_times(net)) << file;
    }
}

TEST(Attributes, ReserveNoWord) {
    const Net net = read_net(R"(
        param now = 2, remaining = 3
        place class = 1, sharing
        class:  class -> where  delay now
        where:  where -> assign, preempt delay remaining
        assign: assign, preempt -> sharing priority 2)",
                             "net.pn");
    EXPECT_THAT(firing_times(net)["assign"], ElementsAre(5));
    EXPECT_EQ(firing_times(read_net(write_net(net, format_of("copy.csv")).text, "copy.csv")), firing_times(net));
}

TEST(Attributes, BelongToTheWholeNetAndNotToAModule) {
    const Net net = read_net(R"(
        class slow, fast
        attribute passes
        module desk
          port in, out
          serve: in -> out  delay 1 + passes, where class == fast, assign passes = passes + 1
        end
        place line[1] = [1, 1]
        for i in 1..2: use desk[i] = desk(in=line[i], out=line[i + 1])
        leave: line[3] ->  delay passes
        flow jobs = line[i] for i in 1..3)",
                             "net.pn");
    EXPECT_THAT(firing_times(net)["leave"], ElementsAre(5));
}

TEST(Attributes, CanBeBuiltInCode) {
    const Net net = NetBuilder()
                        .customer_class("slow")
                        .customer_class("fast")
                        .attribute("work", 4)
                        .place("queue")
                        .with("tokens", "[1, 1]")
                        .with("order", "by -class")
                        .transition("serve")
                        .takes("queue")
                        .with("delay", "work / class")
                        .flow("jobs", "queue")
                        .build();
    EXPECT_THAT(firing_times(net)["serve"], ElementsAre(2, 6));
}

std::string refusal_of_text(const std::string& more) {
    return refusal([&] {
        std::ignore = firing_times(read_net(
            "class a, b\nattribute work\nplace queue = 2, idle = 1\nflow jobs = queue\nother: queue -> delay 9\n" +
                more,
            "net.pn"));
    });
}

TEST(Attributes, ThatHaveNoMeaningAreRefused) {
    EXPECT_THAT(refusal_of_text("t: queue -> assign wrok = 1"), says("'wrok'", "'work'", ":6"));
    EXPECT_THAT(refusal_of_text("t: queue -> delay wrok"), says("'wrok'", "'work'"));
    EXPECT_THAT(refusal_of_text("t: -> queue delay 1, assign class = 3"), says("no class"));
    EXPECT_THAT(refusal_of_text("t: -> queue delay 1, assign class = 1.5"), says("no class"));
    EXPECT_THAT(refusal_of_text("t: -> queue delay work"), says("takes no customer"));
    EXPECT_THAT(refusal_of_text("t: idle -> assign work = 1"), says("moves no customer"));
    EXPECT_THAT(refusal_of_text("t: queue -> guard work > 1"), says("no one customer", "where"));
    EXPECT_THAT(refusal_of_text("t: queue -> where #idle > 0"), says("only attributes and constants"));
    EXPECT_THAT(refusal_of_text("t: queue -> where now > work"), says("now has no meaning"));
    EXPECT_THAT(refusal_of_text("t: queue -> delay 1, sharing true, preempt true"), says("both sharing and preempt"));
    EXPECT_THAT(refusal_of_text("t: queue -> delay 1, sharing true, firing hold"),
                says("both sharing and firing=hold"));
    EXPECT_THAT(refusal_of_text("place queue order by remaining"), says("remaining", "preempt true"));
    EXPECT_THAT(refusal_of_text("place idle order by work"), says("not customers"));
    EXPECT_THAT(refusal_of_text("place spare = [1, 2, 3]"), says("each of the 2 classes"));
    EXPECT_THAT(refusal_of_text("param work = 1"), says("'work' names two"));
    EXPECT_THAT(refusal_of_text("attribute a"), says("declared twice"));
    EXPECT_THAT(refusal_of_text("measure m = mean(number(idle, where=work > 0))"), says("not customers"));
}

}  // namespace
}  // namespace pnsim::test
