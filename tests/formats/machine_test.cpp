#include "pnsim/formats/machine.hpp"

#include <bitset>
#include <sstream>

#include "pnsim/automata/operations.hpp"
#include "pnsim/graphviz/machine.hpp"
#include "support/plain_machine.hpp"
#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

Machine read(const std::string& text, const std::string& file = "m.csv") {
    return read_machine(text, file, {.read_dot = read_dot});
}

std::string fault_in_machine(const std::string& text, const std::string& file = "m.csv") {
    return refusal([&] { read(text, file); });
}

/// As `info` reads it, without being told that it is a machine.
Model sniffed(const std::string& text, const std::string& file) {
    static const Shell shell;
    shell.write(file, text);
    return load_net_or_machine(shell.folder() / file, {.read_dot = read_dot});
}

/// It gives y in the state q, which `a` enters and `b` leaves.
void expect_example(MachineKind kind, const std::string& text, const std::string& file = "m.csv") {
    const PlainMachine example{MachineKind::moore,
                               {"p", "q"},
                               {"a", "b"},
                               "p",
                               {{{"p", "a"}, "q"}, {{"p", "b"}, "p"}, {{"q", "a"}, "q"}, {{"q", "b"}, "p"}},
                               {{{"p", ""}, "n"}, {{"q", ""}, "y"}}};
    SCOPED_TRACE(text);
    const Machine machine = std::get<Machine>(sniffed(text, file));
    EXPECT_EQ(machine.kind, kind);
    EXPECT_THAT(machine.states.all(), testing::UnorderedElementsAre("p", "q"));
    EXPECT_EQ(machine.states[machine.start], "p");
    EXPECT_EQ(distance(example, plain(machine)), 0U);
}

TEST(MachineFiles, TablesInEveryLayout) {
    for (const char* text : {
             ";p;q\na;q/y;q/y\nb;p/n;p/n",
             "\xef\xbb\xbfTask 3\r\n\r\n,,\"p\",q,\r\n,a, q / y ,Q/y,\r\n\r\n,b,p/n,p/n,\r\n\r\nhanded in\r\n",
             "x \\ z\tp\tq\na\tq/y\tq/y\nb\tp/n\tp/n\n",
             ";a;b\np;q/y;p/n\nq;q/y;p/n\n",
             ";q;p\na;q/y;q/y\nb;p/n;p/n\nStart: p\n",
             "start;p\n;q;p\na;q/y;q/y\nb;p/n;p/n\n",
             "next,p,q\na,q,q\nb,p,p\noutput,q,p\nb,n,n\na,y,y\n",
             "Output,a,b\np,y,n\nq,y,n\n\nNext,a,b\nq,q,p\np,q,p\n\nstart,p,\n",
             "connections,p,q\np,b/n,a/y\nq,b/n,a/y\n",
         })
        expect_example(MachineKind::mealy, text);
    for (const char* text : {
             ";n;y\n;p;q\na;q;q\nb;p;p\n",
             "output;n;y\nstate;p;q\na;q;q\nb;p;p\n",
             "next,p,q\na,q,q\nb,p,p\n\noutput,p,q\n,n,y\n",
             "next,p,q\na,q,q\nb,p,p\noutput,n,y\n",
             "next,a,b\np,q,p\nq,q,p\n\noutput,y\np,n\nq,y\n",
             "next,a,b\np,q,p\nq,q,p\n\noutput\np,n\nq,y\n",
             "connections,p,q\np,b,a\nq,b,a\n\noutput,p,q\ny,n,y\n",
         })
        expect_example(MachineKind::moore, text);
    expect_example(MachineKind::second_kind,
                   "kind,Second kind\n\nnext,p,q\na,q,q\nb,p,p\n\noutput,p,q\na,0,y\nb,n,0\n");
}

TEST(MachineFiles, WordsOfTheFormatCanBeNames) {
    const Machine table = std::get<Machine>(sniffed(";read;next\nreset;read/0;read/0\nstart;next/1;\n", "m.csv"));
    EXPECT_THAT(table.inputs.all(), testing::ElementsAre("reset", "start"));
    const Machine blocks = read("next,a,b\noutput,a,a\nstart,b,\n\noutput,a,b\noutput,0,0\nstart,1,\n");
    EXPECT_THAT(blocks.inputs.all(), testing::ElementsAre("output", "start"));
    EXPECT_EQ(blocks.start, 0U);
    EXPECT_THAT(read("next,(,)\ns,s,s\noutput,(,)\ns,0,1\n").inputs.all(), testing::ElementsAre("(", ")"));
    EXPECT_TRUE(std::holds_alternative<Net>(sniffed("pre,t\nnext,1\n\npost,t\nnext,0\n", "n.csv")));
    EXPECT_THAT(refusal([] { std::ignore = read_net(";a\nx;a/y\n", "m.csv"); }), says("a machine, not a net"));
    EXPECT_THAT(fault_in_machine("pre,t\np,1\n"), says("a net, not a machine"));
}

TEST(MachineFiles, RemarksAreNeitherStatesNorInputs) {
    using Table = std::pair<MachineKind, std::string>;
    for (const auto& [kind, text] : {
             Table{MachineKind::mealy, ";p;q;Remarks\na;q/y;q/y;\nb;p/n;p/n\n"},
             {MachineKind::mealy, ";p;Note:;q;Comments (if any)\na;q/y;on/off;q/y;\nb;p/n;-;p/n;checked\n"},
             {MachineKind::mealy, ";a;b;notes\np;q/y;p/n;at rest\nq;q/y;p/n;\n"},
             {MachineKind::mealy, ";p;q\na;q/y;q/y\nb;p/n;p/n\nRemarks;;busy\n"},
             {MachineKind::mealy, "next,p,q,Remarks\na,q,q,\nb,p,p,\n\noutput,p,q,Remarks\na,y,y,ok\nb,n,n,\n"},
             {MachineKind::mealy, "connections,p,q,Remarks\np,b/n,a/y,at rest\nq,b/n,a/y\n"},
             {MachineKind::moore, ";n;y;\n;p;q;Remarks\na;q;q;\nb;p;p;\n"},
             {MachineKind::moore, ";n;;y\n;p;Remarks;q\na;q;go;q\nb;p;;p\n"},
             {MachineKind::moore, "next,a,b,Remarks\np,q,p,\nq,q,p,\n\noutput,y,Remarks\np,n,\nq,y,lit\n"},
         }) {
        expect_example(kind, text);
        const Machine machine = read(text);
        EXPECT_THAT(machine.inputs.all(), testing::UnorderedElementsAre("a", "b")) << text;
        EXPECT_THAT(machine.notes, testing::Contains(says("is taken as remarks"))) << text;
    }
    const Machine names = read(";p;note\ncomment;note/y;-\na;p/y;-\n");
    EXPECT_THAT(names.states.all(), testing::ElementsAre("p", "note"));
    EXPECT_THAT(names.inputs.all(), testing::ElementsAre("comment", "a"));
    EXPECT_THAT(read(";p;Anmerkung\na;p/y;\n").notes, testing::ElementsAre(says("the state 'Anmerkung'", "remarks")));
    EXPECT_THAT(read(";a;Anmerkung\np;p/y;\n").notes, testing::ElementsAre(says("the input 'Anmerkung'")));
    EXPECT_THAT(read(";p;q;r\na;q/y;;-\n").notes, testing::IsEmpty());
    EXPECT_THAT(fault_in_machine(";Remarks;p\na;;r/y\n"), says("m.csv:2:3: 'r' is not a state"));
}

TEST(MachineFiles, OutputsThatLookAlikeAreNoted) {
    EXPECT_THAT(read(";p;q\na;q/y1;p/ｙ1\n").notes, testing::ElementsAre(says("'ｙ1' differs from 'y1'", "form")));
}

TEST(MachineFiles, BrokenTablesGetLineColumnAndCause) {
    const std::map<std::string, std::string> faults{
        {";p;q;r\na;q/y\n", "2:3: the row ends after 1 of its 3"},
        {";p;q\na;q/y;q/y;p/n\n", "2:4: 'p/n' stands in a column that has no heading"},
        {";p;q\n\na;q/y;r/y\n", "3:3: 'r' is not a state"},
        {";p;q;p\na;q/y;q/y;q/y\n", "1:4: 'p' heads a second column"},
        {";p;q\na;q/y;q/y\na;q/y;q/y\n", "3:1: 'a' heads a second row"},
        {";p;q\na;q;p\n", "2:2: the table has no outputs"},
        {";p;q\na;q/y;p\n", "2:3: 'p' is not next/output"},
        {";p;q\na;y/q;n/p\n", "2:2: 'y/q' seems to be output/next"},
        {";;y\n;p;q\na;p,q;q\n", "3:2: 'p,q' names several next states, as an acceptor"},
        {";;y\n;p;q\nε;q;\n", "3:1: moves on ε belong to an acceptor"},
        {";n\n;p;q\na;q;q\n", "1:3: the row has 1 outputs for 2 states"},
        {";p\na;p/y\n;;\n;r\na;r/y\n", "4:1: this row has no name"},
        {"next,p,q\na,q,q\nb,p,p\nc,p,p\n\noutput,p,q\na,y,y\nb,n,n\n", "6:1: this block has no row for 'c'"},
        {"strat,q\nnext,p,q\na,q/y,q/y\n", "1:1: 'strat' is no setting"},
        {"kind,moore\n;p\na;p/y\n", "1:1: a moore machine has an output for each state"},
        {"kind;moor\n;p\na;p/y\n", "1:2: 'moor' is no kind"},
        {"start,r\nnext,p\na,p/y\n", "1:2: 'r' is not a state"},
        {"connections,p\np,a\n", "2:2: 'a' is not input/output"},
        {"2 2\n0 1\n1 0\n", "1: this is no table of a machine"},
    };
    for (const auto& [text, cause] : faults) EXPECT_THAT(fault_in_machine(text), says("m.csv:" + cause));
}

TEST(MachineFiles, DotAsToolsWriteIt) {
    for (const char* text : {
             "/* learned */ digraph g { q; p->q[label=\"a / y\"] q->q[label=\"a/y\"] p->p[label=\"b/ n\"]\n"
             "q->p[label=\"b/n\"]; __start0 -> p [label=\"ignored\"] }",
             "digraph { q; i [shape=point]; i -> p; {p q} -> q [label=<a<br />y>]; {p q} -> p [label=<b<br/>n>] }",
             R"(digraph { q; p [color="red"]; {q p} -> q [label="a/y"]; {q p} -> p [label="b/n"] })",
         })
        expect_example(MachineKind::mealy, text, "m.dot");
    expect_example(MachineKind::moore,
                   "digraph { q [label=\"{ B | y }\"]; p [label=\"0 / n\"]; p -> q [label=a]; q -> q [label=a];\n"
                   "{p q} -> p [label=b] }",
                   "m.txt");
    EXPECT_THAT(read("digraph { p -> p [label=<a | b<br />y / z>] }", "m.dot").outputs.all(),
                testing::ElementsAre("y / z"));
    EXPECT_EQ(read(R"(digraph { p -> p [label="a/0\nb/1"] })", "m.dot").inputs.size(), 2U);
}

TEST(MachineFiles, BrokenDotSpoilsNoLaterFile) {
    const std::string good = "digraph { p -> p [label=\"a/y\"] }";
    const std::map<std::string, std::string> faults{{"digraph {\np ->\n}", "m.dot:3"},
                                                    {good + good, "one graph"},
                                                    {good + " \"", "never closed"},
                                                    {good + " /*", "never closed"},
                                                    {good + " <<", "never closed"},
                                                    {"digraph { p [label=\"", "cannot read"},
                                                    {"graph { p -- q }", "not directed"},
                                                    {"digraph { p -> q [label=a] }", "acceptor"},
                                                    {"digraph { p -> q [label=\"a/y\"]; q -> p }", "from 'q' to 'p'"}};
    for (const auto& [text, cause] : faults) {
        EXPECT_THAT(fault_in_machine(text, "m.dot"), says(cause));
        EXPECT_EQ(read(good, "m.dot").states.size(), 1U);
    }
    EXPECT_THAT(refusal([&] { std::ignore = read_machine(good); }), says("read_dot"));
}

TEST(MachineFiles, AFaultInADotLabelGetsItsLine) {
    const std::string head = "digraph {\n/* two\nlines */ p -> q [label=\"a/y\"]\n{p q} -> p [label=\"b/\nn\"];\n";
    const std::map<std::string, std::string> faults{
        {"q -> q [label=a]\n\n// more\nr -> r [label=\"a/y\"]", "6: the edge from 'q' to 'q'"},
        {"\nq -> r\n\nr -> r [label=\"a/y\"]", "7: the edge from 'q' to 'r'"},
        {"subgraph {\nq -> q\n}", "7: the edge from 'q' to 'q'"},
        {"r -> r [\nlabel=\"a/y\\n/n\"\n]", "6: the edge from 'r' to 'r'"},
        {"__start0 -> p\n__start1 -> q", "7: more than one state"},
        {"kind=\"second-kind\"\nq -> q [label=\"a/n\"]", "3: entering 'q' on 'a'"},
    };
    for (const auto& [rest, cause] : faults)
        EXPECT_THAT(fault_in_machine(head + rest + "\n}\n", "m.dot"), says("m.dot:" + cause));
}

TEST(MachineFiles, Jflap) {
    const auto move = [](int from, const char* input, int to) {
        return "<transition><from>" + std::to_string(from) + "</from><to>" + std::to_string(to) + "</to><read>" +
               input + "</read><transout>ignored</transout></transition>&#13;";
    };
    const std::string rest = "<output>n</output></state>" + move(0, "a", 1) + move(0, "b", 0) + move(1, "a", 1) +
                             move(1, "b", 0) + "</automaton></structure>";
    const std::string head =
        R"(<structure><type>moore</type><automaton><state id="1" name="q"><output>y</output></state>)"
        R"(<state id="0" name="p">)";
    expect_example(MachineKind::moore, head + "<initial/>" + rest, "m.jff");
    EXPECT_THAT(refusal([&] { std::ignore = minimize(read(head + rest, "m.jff")); }), says("no start"));
    EXPECT_THAT(fault_in_machine("<structure><type>pump</type></structure>", "m.jff"), says("type 'pump'"));
    const std::string state = "<name>p</name><id>4</id>";
    const Machine eighth =
        read(R"(<structure type="mealy_machine"><structure type="output_set"><output_func><input>a</input><state>)" +
                 state + R"(</state><output>y</output></output_func></structure><structure type="state_set"><state>)" +
                 state + R"(</state></structure><structure type="transition_set"><fsa_trans><to>)" + state +
                 "</to><input>a</input><from>" + state +
                 R"(</from></fsa_trans></structure><structure type="start_state"><state>)" + state +
                 "</state></structure></structure>",
             "m.jff");
    EXPECT_EQ(write_machine(eighth, MachineFormat::csv).text, ";p\na;p/y\n");
}

TEST(MachineFiles, Kiss2) {
    const Machine machine = read("\n.i 2 \n.o 1\n.p 9\n1- * 07 1 # reset\n00 7 07 -\n01 07 * 0\n.e\n", "m.kiss2");
    EXPECT_THAT(machine.states.all(), testing::ElementsAre("07", "7"));
    EXPECT_THAT(machine.notes, testing::ElementsAre(says("announces 9 rows")));
    EXPECT_EQ(write_machine(expand_cubes(machine), MachineFormat::csv).text,
              ";07;7\n00;-;07/'-\n01;-;-\n10;07/1;07/1\n11;07/1;07/1\n");
    EXPECT_THAT(fault_in_machine(".i 2\n.o 1\n00 a a 1\n0 a a 1\n", "m.kiss2"), says("m.kiss2:4:1", "not 2 bits"));
    EXPECT_THAT(fault_in_machine(".i 1\n.o 1\n.r b\n0 a a 1\n", "m.kiss2"), says("m.kiss2:3:4", "'b' is in no row"));
}

// As a matrix of states by cubes this would have 144 million cells.
TEST(MachineFiles, StatesWithCubesOfTheirOwnTakeNoMatrix) {
    constexpr unsigned states = 12'000;
    const auto cube = [](unsigned state, char last) {
        return std::bitset<13>(state % (states / 2)).to_string() + last;
    };
    std::string text = ".i 14\n.o 1\n";
    for (unsigned z = 0; z < states; ++z) {
        text += cube(z, '0') + " " + std::to_string(z) + " " + std::to_string(z) + " 0\n";
        text += cube(z, '1') + " " + std::to_string(z) + " " + std::to_string((z + 1) % states) + " 1\n";
    }
    const Machine machine = read(text, "m.kiss2");
    EXPECT_EQ(machine.move(StateIndex{7}, InputIndex{machine.inputs.find(cube(7, '1'))}).to, 8U);
    EXPECT_EQ(machine.move(StateIndex{7}, InputIndex{machine.inputs.find(cube(8, '1'))}).to, no_state);
    const Machine least = minimize(machine).machine;
    EXPECT_EQ(least.states.size(), states / 2);
    const Machine moore = read(write_machine(to_moore(least), MachineFormat::dot).text, "m.dot");
    EXPECT_EQ(moore.states.size(), states);
    EXPECT_TRUE(compare(machine, to_mealy(moore)).are_equivalent());
    EXPECT_THAT(fault_in_machine(".i\n.o 1\n", "m.kiss2"), says("m.kiss2:1:1: .i has no value"));
}

TEST(MachineFiles, AnyStateMachineNetWithSuchNames) {
    const Machine machine = read("place p = 1, q\n\"a/y\": p -> q\n\"b/n\": q -> p\n", "m.pn");
    EXPECT_EQ(write_machine(machine, MachineFormat::csv).text, ";p;q\na;q/y;-\nb;-;p/n\n");
    EXPECT_EQ(read_net(write_machine(machine, MachineFormat::pnml).text).transitions.size(), 2U);
    EXPECT_THAT(fault_in_machine("place p = 1, q\n\"a/y\": p -> q, p\n", "m.pn"), says("m.pn:2", "not a machine"));
    EXPECT_THAT(fault_in_machine("place p = 2\n\"a/y\": p -> p\n", "m.pn"), says("more than one token"));
}

TEST(MachineFiles, WhatIsWrittenIsReadAgainWhateverTheNames) {
    const std::vector<std::string> names{"0",    "1",     "-",    "--",  "ε",   "a b",   "a/b",    "a|b",      "a;b",
                                         "a,b",  "(",     ")",    "f(x", "y)",  "\"",    "\\",     "a\\nb",    "'",
                                         "=1",   "&amp;", "<b>",  "{",   "}",   "start", "output", "next",     "kind",
                                         "read", "pre",   "node", "*",   "#",   "a\tb",  "a\nb",   "__start0", "А",
                                         "A",    "a",     "–",    "->",  "note"};
    using Form = std::pair<std::string, TableLayout>;
    for (unsigned seed = 0; seed < 400 && !HasFailure(); ++seed) {
        std::mt19937 random(seed);
        const PlainMachine machine = random_machine(random, names);
        for (const auto& [file, layout] : {Form{"m.csv", {}},
                                           {"m.tsv", {}},
                                           {"m.csv", TableLayout::matrices},
                                           {"m.csv", TableLayout::connections},
                                           {"m.dot", {}},
                                           {"m.pnml", {}},
                                           {"m.jff", {}},
                                           {"m.kiss2", {}}}) {
            const bool has_breaks =
                write_machine(machine.build(), MachineFormat::csv).text.find("a\nb") != std::string::npos;
            if (file == "m.kiss2" && (has_breaks || !machine.step(machine.start, machine.inputs[0]))) continue;
            const std::string text = write_machine(machine.build(), machine_format_of(file), layout).text;
            SCOPED_TRACE(text);
            Model model;
            const std::string name = file;
            ASSERT_EQ(refusal([&] { model = sniffed(text, name); }), "no error");
            ASSERT_TRUE(std::holds_alternative<Machine>(model));
            const PlainMachine again = plain(expand_cubes(std::get<Machine>(model)));
            EXPECT_EQ(distance(machine, again), 0U);
            if (file == "m.kiss2") continue;
            EXPECT_EQ(again.kind,
                      file == "m.jff" && machine.kind == MachineKind::second_kind ? MachineKind::mealy : machine.kind);
            EXPECT_THAT(again.states, testing::UnorderedElementsAreArray(machine.states));
        }
    }
}

TEST(MachineFiles, ANondeterministicMachineKeepsItsMoves) {
    const Machine machine = read("connections,p,q\np,a/y | a/n,a/y\nq\n");
    for (const char* file : {"m.csv", "m.dot", "m.pnml", "m.kiss2"})
        EXPECT_EQ(read(write_machine(machine, machine_format_of(file)).text, file).rivals.size(), 2U) << file;
}

TEST(MachineFiles, WordsAsPeopleTypeThem) {
    const auto inputs_in = [](const std::string& text, const std::string& table) {
        std::istringstream stream(text);
        std::vector<std::string> inputs;
        read_word(stream, {}, read(table), [&](std::string_view input) { inputs.emplace_back(input); });
        return inputs;
    };
    using testing::ElementsAre;
    EXPECT_THAT(inputs_in("\xef\xbb\xbf"
                          "01, 1\r\n\r\n0",
                          ";p\n0;p/y\n1;p/y\n"),
                ElementsAre("0", "1", "1", "0"));
    const std::string table = ";p\nACK(V,V);p/y\nhang up;p/y\nhang;p/y\n";
    EXPECT_THAT(inputs_in("hang up,ACK(V,V) hang\nup", table), ElementsAre("hang up", "ACK(V,V)", "hang", "up"));
    std::string line;
    while (line.size() < 800'000) line += "hang up ";
    EXPECT_EQ(inputs_in(line, table), std::vector<std::string>(100'000, "hang up"));
}

}  // namespace
}  // namespace pnsim::test
