#include "fuzz/tests/support/program_test_base.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace lockstep::fuzz {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// Tries to get out of an attribute, an element, a table's cell and a block of code.
constexpr const char *kHostile = "\"'></pre><hostile onload=x>&amp; | ` ```\n```\n<hostile>\x1b";

/// What a Markdown reader takes for neither a code span nor a fenced block.
std::string proseOf(llvm::StringRef markdown) {
  const auto isBacktick = [](char letter) { return letter == '`'; };
  std::string prose;
  llvm::StringRef fence;
  for (llvm::StringRef line : llvm::split(markdown, '\n')) {
    if (!fence.empty()) {
      fence = line.ltrim().starts_with(fence) ? "" : fence;
      continue;
    }
    if (line.starts_with("```")) {
      fence = line.take_while(isBacktick);
      continue;
    }
    while (line.contains('`')) {
      prose += line.take_until(isBacktick);
      line = line.drop_until(isBacktick);
      const llvm::StringRef ticks = line.take_while(isBacktick);
      line = line.drop_front(ticks.size());
      line = line.contains(ticks) ? line.split(ticks).second : line;
    }
    prose += line.str() + "\n";
  }
  return prose;
}

class Report : public ProgramTest {
protected:
  ListedFinding fuzz(const std::string &caseName = "a") {
    folder.write("cases/" + caseName + ".lir", caseWith("ashr"));
    const Ended ended = lockstep({"fuzz", "-e", "faulty:ashr", "-g", "atomic", "--corpus", "cases",
                                  "--programs", "5", "--seed", "1", "--out", "out", "--json"});
    return ended.findings().at(0);
  }

  void writeJson(const std::string &file, llvm::json::Object object) {
    folder.write(file, llvm::formatv("{0}", llvm::json::Value(std::move(object))).str());
  }

  /// The second engine takes 2 and 8 times as long to compile, and a quarter as long to run.
  void writeBench(const std::string &program, const std::string &second) {
    const auto row = [](const std::string &name, const std::string &engine, double compile,
                        double run) {
      return llvm::json::Object{{"program", name},       {"engine", engine}, {"instructions", 1},
                                {"compile_us", compile}, {"run_us", run},    {"code_bytes", 0}};
    };
    const llvm::json::Array results{row("fib", "native", 10, 8), row("fib", second, 20, 2),
                                    row(program, "native", 10, 4), row(program, second, 80, 1)};
    writeJson("out/bench.json", llvm::json::Object{{"format", 1},
                                                   {"cpu", program},
                                                   {"engines", llvm::json::Array{"native", second}},
                                                   {"results", llvm::json::Array(results)}});
  }

  std::string page() {
    const Ended ended = lockstep({"report", "out"});
    EXPECT_EQ(ended.status, 0);
    EXPECT_EQ(ended.out, "out/report.html\n");
    EXPECT_EQ(ended.err, "");
    return folder.read("out/report.html");
  }

  std::string markdown() { return lockstep({"report", "out", "--format", "markdown"}).out; }
};

TEST_F(Report, ShowsAFindingAndWhatWasCovered) {
  const ListedFinding finding = fuzz();
  const std::string html = page();
  EXPECT_THAT(html,
              AllOf(HasSubstr("<title>Lockstep: 1 new finding</title>"), HasSubstr(finding.id)));
  EXPECT_THAT(html, AllOf(ContainsRegex("<dt>Expected</dt><dd><code[^>]*>[^<]"),
                          ContainsRegex("<dt>Blame</dt><dd><code[^>]*>ashr<"),
                          ContainsRegex("Right in</dt><dd><code[^>]*>native:O0<"),
                          ContainsRegex("Reduced case</h4><pre>[^<]* = ashr "),
                          ContainsRegex("Disassembly</h4><pre>[^<]* shr ")));
  EXPECT_THAT(html, AllOf(ContainsRegex("<th>atomic</th>[^\n]*</td><td>[1-5]</td>"),
                          ContainsRegex("<th>files and sweeps</th>[^\n]*</span></td><td>1</td>"),
                          ContainsRegex("title=\"ashr i32: [1-6] case"), HasSubstr("<polyline")));
  EXPECT_THAT(html, Not(ContainsRegex("<script|<link|src=|url\\(|nan,|inf,|id=\"benchmarks\"")));

  EXPECT_THAT(markdown(), AllOf(HasSubstr("## Lockstep: 1 new finding"), HasSubstr("6 cases"),
                                HasSubstr("| `faulty:ashr` | 6 | 0 |"), HasSubstr(" = ashr ")));
  EXPECT_EQ(lockstep({"report", "out", "--json"}).json().getString("page"), "out/report.html");
  EXPECT_EQ(
      lockstep({"report", "out", "--json", "--format", "markdown"}).json().getString("markdown"),
      markdown());
}

TEST_F(Report, ShowsTheScorecardAsAHeatMap) {
  lockstep({"conform", "-e", "faulty:ashr,unsupported", "--op", "ashr", "--op", "mul", "--op",
            "sub", "--type", "i32", "--out", "out"});
  EXPECT_THAT(page(), AllOf(HasSubstr(R"(<td class="fail" title="ashr i32: )"),
                            HasSubstr(R"(<td class="unsupported" title="mul i32: 0 pass)"),
                            HasSubstr(R"(<td class="pass" title="sub i32: )")));
  EXPECT_THAT(markdown(), ContainsRegex("Conformance.*\\| `ashr` \\|"));
}

TEST_F(Report, ShowsBenchmarksAsRatiosToTheFirstEngine) {
  writeBench("sort", "llvm:O2");
  EXPECT_THAT(page(), AllOf(ContainsRegex("Geometric mean[^\n]*>4.00×<[^\n]*>0.25×<"),
                            ContainsRegex("left:0.0%;width:100.0%[^\n]*>8.00×<")));
  EXPECT_THAT(markdown(), HasSubstr("| `llvm:O2` | 4.00× | 0.25× |  |"));
}

TEST_F(Report, TextFromCasesAndCompilersStaysText) {
  const ListedFinding finding = fuzz("\"'><hostile onload=x>\xff");
  EXPECT_THAT(page(),
              AllOf(HasSubstr("cases/&quot;&apos;&gt;&lt;hostile"), Not(HasSubstr("<hostile"))));

  llvm::json::Object stored = parseObject(folder.read(finding.dir + "/finding.json"));
  for (const char *key :
       {"engine", "version", "machine", "blame", "call", "expected", "got", "detail", "source"}) {
    stored[key] = kHostile;
  }
  stored["kind"] = "compiler-crash";
  stored["link"] = "javascript:x";
  stored["variants"] = llvm::json::Object{{kHostile, "wrong"}};
  writeJson(finding.dir + "/finding.json", std::move(stored));
  folder.write(finding.dir + "/disassembly.txt", kHostile);
  folder.write(finding.dir + "/case.lir", "; </pre><hostile>```\n" + caseWith("ashr"));

  const llvm::json::Object square{{kHostile, llvm::json::Object{{"fail", kHostile}}}};
  const llvm::json::Object ops{{kHostile, llvm::json::Object(square)}};
  writeJson(
      "out/scorecard.json",
      llvm::json::Object{{"format", 1},
                         {"scorecard", llvm::json::Object{{kHostile, llvm::json::Object(ops)}}}});
  writeBench(kHostile, kHostile);

  EXPECT_THAT(page(), AllOf(HasSubstr("&lt;hostile onload=x&gt;&amp;amp;"),
                            Not(HasSubstr("<hostile")), Not(HasSubstr("\"'>")),
                            Not(HasSubstr("\x1b")), Not(HasSubstr("href=\"javascript"))));
  const std::string summary = markdown();
  EXPECT_THAT(summary, AllOf(HasSubstr("<hostile>"), HasSubstr("&amp; \\| `")));
  EXPECT_THAT(proseOf(summary), AllOf(HasSubstr("### Benchmarks"), Not(HasSubstr("hostile"))));
}

TEST_F(Report, RefusesWhatNoRunWrote) {
  folder.write("cases/a.lir", caseWith("sub"));
  for (const std::string name : {"cases", "nowhere", "cases/a.lir", ""}) {
    const Ended ended = lockstep({"report", name});
    EXPECT_EQ(ended.status, 2);
    EXPECT_THAT(ended.err, HasSubstr("no run has written there"));
  }
  EXPECT_THAT(lockstep({"report", "cases", "--format", "pdf"}).err, HasSubstr("html or markdown"));
  EXPECT_EQ(filesUnder(".").size(), 1U);
}

} // namespace
} // namespace lockstep::fuzz
