#include "oracle/tests/support/assembled_threads.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace lockstep::oracle {
namespace {

/// Two threads, and whether the model lets them end with these results.
struct ModelTest {
  std::string left;
  std::string right;
  /// The low bytes of each thread's two result registers.
  std::array<uint8_t, 4> results{};
  bool isAllowed = false;
  std::string features;
};

struct ThreadFrame {
  std::string_view target;
  /// Of the race's name: sets the addresses of two locations, a register to 1 and the results to 0.
  std::string_view opening;
  std::string_view closing;
};

/// The locations are at x10 and x11, w9 holds 1, and the results are w2 and w3.
constexpr ThreadFrame kAArch64Frame{
    "aarch64", "adr x10, {}_memory; add x11, x10, 16; mov w9, 1; mov x2, 0; mov x3, 0",
    "stp x2, x3, [x1]; ret"};
/// The locations are at t0 and t1, t2 holds 1, and the results are a2 and a3.
constexpr ThreadFrame kRiscVFrame{
    "riscv64", "lla t0, {}_memory; addi t1, t0, 16; li t2, 1; li a2, 0; li a3, 0",
    "sd a2, 0(a1); sd a3, 8(a1); ret"};

void expectVerdicts(const ThreadFrame &frame, const std::vector<ModelTest> &tests) {
  std::string assembly;
  for (size_t index = 0; index < tests.size(); ++index) {
    const std::string name = fmt::format("race{}", index);
    assembly += fmt::format(".data\n.balign 16\n{0}_memory: .zero 32\n.text\n"
                            "{0}_0: {1}; {2}; {4}\n{0}_1: {1}; {3}; {4}\n",
                            name, fmt::format(fmt::runtime(frame.opening), name), tests[index].left,
                            tests[index].right, frame.closing);
  }
  const AssembledThreads program(frame.target, assembly);
  for (size_t index = 0; index < tests.size(); ++index) {
    const ModelTest &test = tests[index];
    const Exploration explored =
        program.explore({fmt::format("race{}", index), 2, 2, 32}, test.features);
    const auto fits = [&](const Outcome &outcome) {
      const Bytes &bytes = outcome.results;
      return std::array{bytes[0], bytes[8], bytes[16], bytes[24]} == test.results;
    };
    SCOPED_TRACE(test.left + " || " + test.right);
    EXPECT_EQ(explored.incomplete, "");
    EXPECT_FALSE(explored.bad || explored.outcomes.empty());
    EXPECT_EQ(std::ranges::any_of(explored.outcomes, fits), test.isAllowed);
  }
}

constexpr bool kAllowed = true;
constexpr bool kForbidden = false;
constexpr std::array<uint8_t, 4> kFlagWithoutData{0, 0, 1, 0};
constexpr std::array<uint8_t, 4> kBothMiss{0, 0, 0, 0};
constexpr std::array<uint8_t, 4> kBothSee{1, 0, 1, 0};

TEST(AArch64Model, OrdersTheReadsOfAMessageOnlyAsTheManualSays) {
  const auto receive = [](const std::string &code, bool isAllowed) {
    return ModelTest{"str w9, [x10]; stlr w9, [x11]", code + "; ldr w3, [x10]", kFlagWithoutData,
                     isAllowed};
  };
  expectVerdicts(
      kAArch64Frame,
      {receive("ldr w2, [x11]", kAllowed), receive("ldar w2, [x11]", kForbidden),
       receive("ldapr w2, [x11]", kForbidden), receive("ldr w2, [x11]; dmb ishld", kForbidden),
       receive("ldr w2, [x11]; dmb ishst", kAllowed), receive("ldr w2, [x11]; dmb nsh", kAllowed),
       receive("ldr w2, [x11]; eor w4, w2, w2; add x10, x10, x4", kForbidden),
       receive(
           "ldr w2, [x11]; str w2, [sp, -8]; ldr w4, [sp, -8]; eor w4, w4, w4; add x10, x10, x4",
           kForbidden),
       receive("ldr w2, [x11]; cmp w2, 1; csel x10, x10, x10, eq", kAllowed),
       receive("1: ldr w2, [x11]; cbz w2, 1b", kAllowed),
       receive("1: ldr w2, [x11]; cbz w2, 1b; isb", kForbidden),
       receive("swp w9, w2, [x11]; dmb ishld", kForbidden),
       receive("ldr w2, [x11]; cas wzr, w9, [x11]; dmb ishst", kAllowed)});
}

TEST(AArch64Model, KeepsAStoreBeforeALoadOnlyAsTheManualSays) {
  const auto both = [](std::string_view code, bool isAllowed) {
    return ModelTest{fmt::format(fmt::runtime(code), "x10", "x11"),
                     fmt::format(fmt::runtime(code), "x11", "x10"), kBothMiss, isAllowed};
  };
  expectVerdicts(
      kAArch64Frame,
      {both("str w9, [{}]; dmb ish; ldr w2, [{}]", kForbidden),
       both("stlr w9, [{}]; ldar w2, [{}]", kForbidden),
       both("stlr w9, [{}]; ldapr w2, [{}]", kAllowed),
       both("swpal w9, w4, [{}]; ldr w2, [{}]", kForbidden),
       both("swpa w9, w4, [{}]; ldr w2, [{}]", kAllowed),
       both("swpal w9, wzr, [{}]; ldr w2, [{}]", kAllowed),
       both("str w9, [{0}]; ldapr w4, [{0}]; ldr w2, [{1}]", kAllowed),
       both("1: ldaxr w4, [{0}]; stlxr w5, w9, [{0}]; cbnz w5, 1b; ldr w2, [{1}]", kAllowed)});
}

TEST(AArch64Model, BuffersALoadUnlessTheStoreDependsOnIt) {
  const auto between = [](const std::string &code, bool isAllowed) {
    return ModelTest{"ldr w2, [x11]; stlr w9, [x10]", "ldr w2, [x10]; " + code + "; str w9, [x11]",
                     kBothSee, isAllowed};
  };
  expectVerdicts(kAArch64Frame, {between("nop", kAllowed), between("cbz w2, 1f; 1:", kForbidden),
                                 between("eor w4, w2, w2; add w9, w9, w4", kForbidden),
                                 between("cmp w2, 1; csel w9, w9, w9, eq", kForbidden)});
}

TEST(AArch64Model, TearsAPairUnlessTheProcessorPromisesNotTo) {
  const std::string write = "stp x9, x9, [x10]";
  const std::string read = "ldp x2, x3, [x10]";
  expectVerdicts(kAArch64Frame,
                 {{write, read, kFlagWithoutData, kAllowed},
                  {write, read, kFlagWithoutData, kForbidden, "+lse2"},
                  {write, "ldxp x2, x3, [x10]", kFlagWithoutData, kAllowed, "+lse2"},
                  {write, "1: ldxp x2, x3, [x10]; stxp w4, x2, x3, [x10]; cbnz w4, 1b",
                   kFlagWithoutData, kForbidden, "+lse2"}});
}

TEST(Emulation, ComparesOnlyTheBytesOfAnAtomicLimit) {
  // The cell and the operand differ in sign, and the operand's register has other bits above it.
  expectVerdicts(kAArch64Frame, {{"mov w4, 0x90; strb w4, [x10]; mov w4, 0x7005; "
                                  "ldsmaxb w4, w2, [x10]; ldrb w3, [x10]",
                                  "mov w4, 0x90; stsminb w4, [x11]; ldrb w2, [x11]",
                                  {0x90, 5, 0x90, 0},
                                  kAllowed}});
  expectVerdicts(kRiscVFrame,
                 {{"li a4, 0xffffffff00000005; amomax.w a2, a4, (t0); lw a3, 0(t0)",
                   "sw t2, 0(t1); li a4, 1 << 32; amominu.w a2, a4, (t1); lw a3, 0(t1)",
                   {0, 5, 1, 0},
                   kAllowed}});
}

TEST(RiscVModel, OrdersAMessageOnlyAsTheManualSays) {
  const auto pass = [](const std::string &send, const std::string &receive, bool isAllowed) {
    return ModelTest{"sw t2, 0(t0); " + send, receive + "; lw a3, 0(t0)", kFlagWithoutData,
                     isAllowed};
  };
  const std::string release = "fence w, w; sw t2, 0(t1)";
  const std::string acquire = "lw a2, 0(t1); fence r, r";
  ModelTest underTso = pass("sw t2, 0(t1)", "lw a2, 0(t1)", kForbidden);
  underTso.features = "+ztso";
  expectVerdicts(kRiscVFrame,
                 {pass(release, acquire, kForbidden),
                  pass("fence r, rw; sw t2, 0(t1)", acquire, kAllowed),
                  pass(release, "lw a2, 0(t1); fence rw, w", kAllowed),
                  pass("amoswap.w.rl zero, t2, (t1)", "lr.w.aq a2, (t1)", kForbidden),
                  pass("amoswap.w.aq zero, t2, (t1)", acquire, kAllowed),
                  pass("sw.rl t2, (t1)", "lw.aq a2, (t1)", kForbidden),
                  pass(release, "lw a2, 0(t1); xor a4, a2, a2; add t0, t0, a4", kForbidden),
                  pass(release, "lw a2, 0(t1); beqz a2, 1f; 1: fence.i", kAllowed), underTso});
}

TEST(RiscVModel, LosesAReservationToAWriteOfTheSameValueOrForNoReason) {
  const std::string attempt = "lr.w a2, (t0); sc.w a3, t2, (t0)";
  // The rival writes zero again, and then learns that the attempt was under way.
  const std::string marked = "lr.w.aq a4, (t0); sw t2, 0(t1); fence rw, rw; lw a2, 8(t1); "
                             "fence rw, rw; sc.w a3, t2, (t0)";
  const std::string rival =
      "lw a2, 0(t1); fence rw, rw; sw zero, 0(t0); fence rw, rw; sw t2, 8(t1)";
  expectVerdicts(kRiscVFrame, {{attempt, "nop", {0, 1, 0, 0}, kAllowed},
                               {attempt, attempt, kBothMiss, kForbidden},
                               {marked, rival, kBothSee, kForbidden},
                               {marked, rival, {1, 1, 1, 0}, kAllowed}});
}

} // namespace
} // namespace lockstep::oracle
