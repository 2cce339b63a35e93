// The forms in which acceptors are written, and the tables of textbooks.
#include <random>

#include "pnsim/automata/operations.hpp"
#include "pnsim/formats/machine.hpp"
#include "pnsim/graphviz/machine.hpp"
#include "support/shell.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

/// As `info` reads it, without being told that it is a machine.
Machine opened(const std::string& text, const std::string& file) {
    static const Shell shell;
    shell.write(file, text);
    return std::get<Machine>(load_net_or_machine(shell.folder() / file, {.read_dot = read_dot}));
}

void expect_same(const Machine& wanted, const std::string& text, const std::string& file = "a.csv") {
    SCOPED_TRACE(text);
    Machine machine;
    ASSERT_EQ(refusal([&] { machine = opened(text, file); }), "no error");
    ASSERT_EQ(machine.kind, wanted.kind);
    EXPECT_TRUE(compare(machine, wanted).holds());
}

std::string fault_in_acceptor(const std::string& text, const std::string& file) {
    return refusal([&] { std::ignore = read_machine(text, file, {.read_dot = read_dot}); });
}

TEST(AcceptorFiles, TablesAsPeopleTypeThem) {
    const Machine wanted = from_regex("(a|b)*ab");
    for (const char* text : {
             ";a;b\n->p;{p, q};{p}\nq;∅;{r}\n*r;{};∅\n",
             // NOLINTNEXTLINE(bugprone-suspicious-missing-comma): it is one file.
             "\xef\xbb\xbfTask 2\r\n\r\n,δ,a,b,Remarks\r\n,* r,,,done\r\n,q,-,R,\r\n,→ p,\"p,q\",p,\r\n\r\nhanded "
             "in\r\n",
             "\t→p\tq\t*r\na\tp q\t\t\nb\tp\tr\t\n",
             ";;;F\n;p;q;r\na;p,q;;\nb;p;r;\nε;;;\n",
             "start,p\nfinal,r\n\n,r,q,p\na,,,p q\nb,,r,p\n",
             "state,a,b\nq,,r\np,p q,p\nr,,\nstart,p,\nfinal,r,\n",
             "Start: p\nFinal states: {r, s}\n;a;b\np;p|q;p\nq;;r\nr;;\ns;;\n",
             ";;a;b\n->;p;p,q;p\n;q;;r\n*;r;;\n",
             "kind;NFA\n;a;b;eps\n->*s;;;\n->p;p q;p\nq;;r\n*r\n",
             ";a;b\n->{p};{p, q};{p}\n{p,q};{p,q};{p, r}\n*{p,r};{p, q};{p}\n",
         }) {
        const Machine with_empty_word = unite(wanted, from_regex("ε"));
        expect_same(std::string_view(text).starts_with("kind") ? with_empty_word : wanted, text);
    }
    expect_same(wanted, ";a;b\n->p;p q;p\nq;;r\n*r;;\n", "a.txt");
    expect_same(from_regex("∅"), ";a\n->p;p\n");
    expect_same(from_regex("a"), ";a\n->start;final\n*final;\n");
}

TEST(AcceptorFiles, OtherForms) {
    const Machine wanted = from_regex("[12]*12?");
    expect_same(wanted,
                "digraph { node [shape=doublecircle]; r; node [shape=circle]; i [shape=point]; i -> p;\n"
                "p -> p [label=\"1, 2\"]; p -> q [label=1]; q -> r [label=\"2,&epsilon;\"] }",
                "a.dot");
    expect_same(wanted, "7 7 1\n7 7 2\n7 4000000000 1\r\n4000000000\t3\t2\n4000000000 3 0\n\n3 0.0\n", "a.att");
    expect_same(wanted, "0 0 1 1\n0 0 2 2\n0 1 1 1\n1 2 2 2\n1 2 @0@ @0@\n2\n", "a.att");
    expect_same(wanted,
                "# two\n@NFA-explicit\n%Alphabet-auto\n%Initial p\n%Final q \\\n r\np 1 p\np \"2\" p\np 1 q\nq 2 r\n",
                "a.mata");
    expect_same(wanted, "\xef\xbb\xbf(1|2)*1(2|ε)\r\n\r\n", "a.re");
    expect_same(from_regex("<a "), "<a\\ \n", "a.re");
    const std::string states = R"(<state id="0"><initial/></state><state id="1"><final/></state>)";
    expect_same(from_regex("(abé| )?"),
                "<structure><type>fa</type>" + states +
                    "<transition><from>0</from><to>1</to><read>abé</read></transition>"
                    "<transition><from>0</from><to>1</to><read> </read></transition>"
                    "<transition><from>0</from><to>1</to><read/></transition></structure>",
                "a.jff");
    EXPECT_EQ(write_machine(opened("5 9 3\n2 5 0\n9\n", "a.att"), MachineFormat::att).text, "5\t9\t3\n2\t5\t0\n9\n");
}

TEST(AcceptorFiles, FaultsGetTheirPlaceAndCause) {
    const std::vector<std::array<std::string, 3>> faults{
        {";a;b\n->p;p;p\n*q;{p, x};q\n", "a.csv", "a.csv:3:2: 'x' is not a state"},
        {";a;ε;eps\n->*p;p;;\n", "a.csv", "a.csv:1:4: 'eps' heads a second column"},
        {"final,x\n,a,b\np,p,p\n", "a.csv", "a.csv:1:2: 'x' is not a state"},
        {"0 1 a\n1 2 a b\n", "a.att", "a.att:2: the move has an output"},
        {"0 1 a\n1 0.5\n", "a.att", "a.att:2: the line has the weight"},
        {"@NFA-bits\n", "a.mata", "a.mata:1: this automaton is of the type"},
        {"@NFA-explicit\n%Final !q0\n", "a.mata", "a.mata:2: '!q0' is part of a formula"},
        {"a(b|c", "a.re", "the ( at character 2 is never closed"},
        {"a|*", "a.re", "the * at character 3 has nothing before it"},
        {"[^a]", "a.re", "negate"},
        {"[z-a]", "a.re", "backwards"},
        {"a\nb", "a.re", "several lines"},
        {"<structure><type>pda</type></structure>", "a.jff", "a pushdown automaton"},
    };
    for (const auto& [text, file, cause] : faults) EXPECT_THAT(fault_in_acceptor(text, file), says(cause));
    const Machine wordy = opened(";go;0\n->*p;p;p\n", "a.csv");
    EXPECT_THAT(refusal([&] { std::ignore = write_machine(wordy, MachineFormat::jflap); }), says("'go'", "several"));
    EXPECT_THAT(refusal([&] { std::ignore = write_machine(wordy, MachineFormat::att); }), says("'0' would mean ε"));
    EXPECT_THAT(refusal([&] { std::ignore = to_regex(wordy); }), says("'go'", "several"));
}

TEST(AcceptorFiles, WhatIsWrittenIsReadAgainWhateverTheNames) {
    std::vector<std::string> names{"0",     "-",     "ε",     "eps",  "λ",    "∅",      "{}",  "a",     "b",   "{a, b}",
                                   "{a,b}", "a,b",   "a b",   "a/b",  "a|b",  "a;b",    "*",   "*a",    "->a", "→",
                                   "F",     "start", "final", "kind", "next", "output", "pre", "note",  "'",   "\"",
                                   "\\",    "(",     ")",     "{",    "}",    ",",      "=1",  "&amp;", "<b>", "A"};
    for (unsigned seed = 0; seed < 400 && !HasFailure(); ++seed) {
        std::mt19937 random(seed);
        std::ranges::shuffle(names, random);
        const std::size_t states = 1 + random() % 4;
        const auto state = [&] { return names[random() % states]; };
        MachineBuilder builder(MachineKind::acceptor);
        builder.add_start(state()).add_start(state());
        if (seed % 8 != 0) builder.accept(state());
        for (auto moves = random() % 12; moves > 0; --moves)
            builder.move(state(), random() % 9 == 0 ? " " : names[2 + random() % 3], state());
        const Machine acceptor = builder.build();
        for (const char* file : {"a.csv", "a.tsv", "a.dot"})
            expect_same(acceptor, write_machine(acceptor, machine_format_of(file)).text, file);
    }
}

TEST(AcceptorFiles, MachinesWithOutputsStayWhatTheyAre) {
    for (const char* text :
         {";-;F\n;p;q\na;q;q\n", ";*p;q\na;q/y;*p/n\n", ";p;q\nfinal;q/y;p/n\n", ";F;G\n;p;q\n*a;q;p\n"})
        EXPECT_FALSE(opened(text, "m.csv").is_acceptor()) << text;
    const Machine moore = MachineBuilder(MachineKind::moore).move("p", "a", "p", "F").build();
    for (const char* file : {"m.csv", "m.jff"})
        expect_same(moore, write_machine(moore, machine_format_of(file)).text, file);
}

TEST(TextbookTables, AreReadUnderTheirOwnHeadings) {
    const Machine mealy = opened(";A;B\nx;B/0;A/1\ny;A/1;B/1\n", "m.csv");
    for (const char* text : {
             "δ,A,B\nx,B,A\ny,A,B\n\nλ,A,B\nx,0,1\ny,1,1\n",
             "delta;x;y\nA;B;A\nB;A;B\nlambda;x;y\nA;0;1\nB;1;1\n",
             "λ(z,x);A;B\nx;0;1\ny;1;1\n\nδ(z,x);A;B\nx;B;A\ny;A;B\n",
             "Transition table\n,A,B\nx,B,A\ny,A,B\n\nOutput table\n,A,B\nx,0,1\ny,1,1\n",
             "start,A\n\nNext state\nstate,x,y\nB,A,B\nA,B,A\nOutput\nstate,x,y\nA,0,1\nB,1,1\n",
             "δ,x,y,,λ,x,y\nA,B,A,,A,0,1\nB,A,B,,B,1,1\n",
             "Present state,Next state,,Output,\n,x,y,x,y\nA,B,A,0,1\nB,A,B,1,1\n",
             "PS;x;y\nA;B,0;A,1\nB;A,1;B,1\n",
             ",x,y\nB,\"A, 1\",\"B, 1\"\n->A,\"B, 0\",\"A, 1\"\n",
             ",A,B\nx,(B,0),(A,1)\ny,(A,1),(B,1)\n",
         })
        expect_same(mealy, text, "m.csv");
    const Machine moore = opened(";0;1\n;A;B\nx;B;A\ny;A;B\n", "m.csv");
    for (const char* text : {
             "δ,A,B\nx,B,A\ny,A,B\nλ,0,1\n",
             "state,x,y,output\n→A,B,A,0\nB,A,B,1\n",
             "Present state;Next state;;Output\n;x;y;\nA;B;A;0\nB;A;B;1\n",
         })
        expect_same(moore, text, "m.csv");
}

}  // namespace
}  // namespace pnsim::test
