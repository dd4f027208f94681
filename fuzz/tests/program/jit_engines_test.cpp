#include "fuzz/tests/support/program_test_base.h"
#include "oracle/case/case_file.h"
#include "oracle/formats/dstogov/dstogov_text.h"
#include "oracle/formats/wasm/wasm_text.h"
#include "oracle/system/files.h"
#include "oracle/tests/support/optional_tools.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace lockstep::fuzz {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

std::string pathOf(std::string_view name) {
  return std::filesystem::absolute(fmt::format("corpus/{}.lir", name));
}

Module moduleOf(std::string_view name) {
  return oracle::parseCase(oracle::readFile(pathOf(name)).value()).value().module;
}

/// The lines that name a node which comes later, or never. The loader folds nothing after such a
/// line, unless it is one of those that must look ahead.
std::vector<std::string> linesThatLookAhead(llvm::StringRef text) {
  std::vector<std::string> found;
  std::set<llvm::StringRef> defined;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    if (line == "{") {
      defined.clear();
    }
    const auto [results, node] = line.split(" = ");
    llvm::SmallVector<llvm::StringRef> operands;
    llvm::SplitString(node.split('(').second, operands, ", ();");
    const bool mayLookAhead =
        node.starts_with("START") || node.starts_with("PHI") || node.starts_with("LOOP_BEGIN");
    const auto isUndefined = [&](llvm::StringRef word) {
      const bool isNode = word.contains('_') && !word.ends_with("_t") && !word.starts_with("@");
      return (isNode || word == "later") && !defined.contains(word);
    };
    if (line.starts_with("\t") && !mayLookAhead && llvm::any_of(operands, isUndefined)) {
      found.push_back(line.str());
    }
    llvm::SmallVector<llvm::StringRef> names;
    llvm::SplitString(results, names, "\t ,");
    defined.insert(names.begin(), names.end());
  }
  return found;
}

TEST(DstogovText, HasTheOpcodesOfATracingJit) {
  const std::string text = oracle::toDstogovText(moduleOf("regress/jit-guards-and-pinned")).value();
  EXPECT_THAT(text, AllOf(ContainsRegex("int32_t d_[0-9]+ = ADD_OV"), HasSubstr("= OVERFLOW("),
                          HasSubstr("= SNAPSHOT/2("), HasSubstr("= GUARD_NOT("),
                          HasSubstr("= GUARD("), ContainsRegex("RLOAD\\([a-z_0-9]+, 14\\)"),
                          ContainsRegex("RSTORE\\(.*, 14\\)")));
  EXPECT_EQ(oracle::dstogovRegistersFor(text), "0xffffffffffff3fff");
  // A division stays behind the guard that protects it.
  EXPECT_THAT(text,
              ContainsRegex("BEGIN\\(l_[0-9]+\\);\n\tint32_t d_[0-9]+ = DIV\\([^,]+,[^,]+, l_"));
  EXPECT_THAT(linesThatLookAhead(text), IsEmpty());
}

TEST(DstogovText, LetsTheLoaderFoldUnlessAskedNotTo) {
  for (const char *name : {"regress/jit-two-ways-into-a-loop", "bench/interpreter", "bench/tree"}) {
    const std::string text = oracle::toDstogovText(moduleOf(name)).value();
    EXPECT_THAT(linesThatLookAhead(text), IsEmpty()) << name;
    EXPECT_EQ(oracle::dstogovRegistersFor(text), "0xffffffffffffffff");
  }
  const Module loop = moduleOf("regress/jit-two-ways-into-a-loop");
  EXPECT_THAT(linesThatLookAhead(oracle::toDstogovText(loop, false).value()),
              ElementsAre(HasSubstr("COPY(later)")));
}

TEST(DstogovText, PutsTheSignInTheTypeOrTheOpcodeAsItsBackendReadsIt) {
  const Module module = parseModule(R"(define i1 @f(i16 %x, i16 %y) {
  %q = udiv i16 %x, -3
  %c = icmp ult i16 %q, %y
  %d = trunc i16 %q to i1
  %r = and i1 %c, %d
  ret i1 %r
})")
                            .value();
  EXPECT_THAT(oracle::toDstogovText(module).value(),
              AllOf(HasSubstr("uint16_t c_1 = 65533;"), ContainsRegex("uint16_t d_[0-9]+ = DIV"),
                    HasSubstr("= ULT("), HasSubstr("= NE("), Not(HasSubstr("TRUNC"))));
  EXPECT_FALSE(oracle::toDstogovText(moduleOf("bench/vectors")));
}

TEST(WasmText, HasStructureVectorsAndAtomics) {
  EXPECT_THAT(oracle::toWasmText(moduleOf("bench/collatz")).value(),
              AllOf(HasSubstr("loop $"), HasSubstr(" else\n"), Not(HasSubstr("selector"))));
  EXPECT_THAT(oracle::toWasmText(moduleOf("bench/vectors")).value(), HasSubstr("x4."));
  EXPECT_THAT(oracle::toWasmText(moduleOf("bench/atomics")).value(), HasSubstr(".atomic.rmw"));
}

using JitEngines = ProgramTest;

TEST_F(JitEngines, NodeRunsWhatWebAssemblyHasNoFormFor) {
  const Ended run = lockstep({"replay", pathOf("regress/jit-two-ways-into-a-loop"),
                              pathOf("regress/jit-guards-and-pinned"), pathOf("bench/tree"), "-e",
                              "v8:liftoff", "-e", "wasm-opt", "--jobs", "1", "--json"});
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_EQ(run.engineNumber("v8:liftoff", "ran"), 3);
  EXPECT_EQ(run.engineNumber("wasm-opt", "ran"), 3);
}

TEST_F(JitEngines, NodeAgreesWithTheReferenceOnGeneratedCases) {
  constexpr int64_t kPrograms = 64;
  const Ended run = lockstep({"fuzz", "-e", "v8:liftoff", "--seed", "1", "--programs",
                              std::to_string(kPrograms), "--jobs", "1", "--json"});
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_GE(run.engineNumber("v8:liftoff", "ran"), kPrograms * 4 / 5);
}

TEST_F(JitEngines, AFindingInWebAssemblyHasAReproducer) {
  folder.write("bent-wat2wasm", R"(#!/bin/sh
sed 's/i32.div_s/i32.div_u/' "$3" | wat2wasm "$1" "$2" - "$4" "$5"
)",
               true);
  folder.write("case.lir", "; run: @f(-4, 2) == -2\ndefine i32 @f(i32 %x, i32 %y) {\n"
                           "  %r = sdiv i32 %x, %y\n  ret i32 %r\n}\n");
  const Ended run = lockstep(
      {"reduce", "case.lir", "-e", "v8:liftoff,wat2wasm=./bent-wat2wasm", "--out", "o", "--json"});
  ASSERT_EQ(run.findings().size(), 1) << run.out << run.err;
  const std::string dir = run.findings().front().dir;
  EXPECT_THAT(folder.read(dir + "/repro.wat"), HasSubstr("i32.div_s"));
  EXPECT_EQ(folder.run(dir + "/repro.sh"), 1) << folder.output();
  EXPECT_EQ(folder.run(fmt::format("WAT2WASM=wat2wasm {}/repro.sh", dir)), 0) << folder.output();
}

TEST_F(JitEngines, DstogovIrRunsItsOwnText) {
  LOCKSTEP_SKIP_WITHOUT("ir");
  const Ended run = lockstep({"replay", pathOf("regress/jit-two-ways-into-a-loop"),
                              pathOf("regress/jit-guards-and-pinned"), "-e", "ir:O1", "--json"});
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_EQ(run.engineNumber("ir:O1", "ran"), 2);

  const Ended found =
      lockstep({"reduce", pathOf("known/ir-folding-or-of-or"), "-e", "ir", "--out", "o", "--json"});
  if (found.status == 0) {
    GTEST_SKIP() << "this build no longer has the bug that is blamed here";
  }
  ASSERT_THAT(found.findings(), ElementsAre(Field(&ListedFinding::blame, "folding")));
  EXPECT_THAT(folder.read(found.findings().front().dir + "/test.irt"),
              AllOf(HasSubstr("= OR("), Not(HasSubstr("lockstep_entry"))));
}

} // namespace
} // namespace lockstep::fuzz
