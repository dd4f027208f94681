#include "backend/builder/replay.h"
#include "backend/builder/rules/rule.h"
#include "backend/ir/float_bits.h"
#include "oracle/reference/reference.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstring>
#include <set>
#include <string>
#include <vector>

// Checks each fold rule against the reference, for every input and constant of a small type.
namespace lockstep::oracle {
namespace {

/// Lines that compute %r from %x and %y. T is their type, C and D are constants of it, and OP takes
/// every word of `ops`.
struct Shape {
  std::string type;
  std::string lines;
  std::vector<std::string> ops = {""};
  std::string result = "T";
};

const std::vector<std::string> kBinary = {
    "add",  "sub",  "mul",  "udiv",     "sdiv",     "urem",     "srem",
    "and",  "or",   "xor",  "shl",      "lshr",     "ashr",     "smin",
    "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"};
const std::vector<std::string> kChecked = {"sadd.overflow", "uadd.overflow", "ssub.overflow",
                                           "usub.overflow", "smul.overflow", "umul.overflow"};
const std::vector<std::string> kCompares = {"eq",  "ne",  "ult", "ule", "ugt",
                                            "uge", "slt", "sle", "sgt", "sge"};
const std::vector<std::string> kFloatCompares = {"false", "oeq", "olt", "one",
                                                 "uno",   "ule", "true"};

std::vector<Shape> shapes() {
  const std::string both = "%w = zext i1 %o to T\n%r = xor T %v, %w";
  return {
      {"i1", "%r = OP T %x, C", kBinary},
      {"i3", "%r = OP T %x, C", kBinary},
      {"i3", "%r = OP T C, %x", kBinary},
      {"i3", "%r = OP T %x, %x", kBinary},
      {"i3",
       "%a = OP T %x, C\n%r = OP T %a, D",
       {"add", "add nsw", "mul", "and", "xor", "smin", "umax", "shl", "lshr", "ashr"}},
      {"i3", "%a = sub T 0, %y\n%r = OP T %x, %a", {"add", "sub"}},
      {"i3", "%a = add T %x, %y\n%r = sub T %a, %OP", {"x", "y"}},
      {"i3", "%a = sub T %x, %y\n%r = add T %a, %OP", {"x", "y"}},
      {"i3", "%a = xor T %x, %y\n%r = xor T %a, %OP", {"x", "y"}},
      {"i3", "%a = or T %x, %y\n%r = and T %a, %OP", {"x", "y"}},
      {"i3", "%a = xor T %x, C\n%r = OP T %a, %x", {"and", "or", "xor"}},
      {"i3", "%a = OP T %x, C\n%r = and T %a, D", {"lshr", "ashr"}},
      {"i3", "%a = shl T %x, C\n%r = lshr T %a, D"},
      {"i3", "%a = lshr T %x, C\n%r = shl T %a, D"},
      {"i3", "%a = sub T C, %x\n%b = abs T %a\n%r = abs T %b"},
      {"i3", "%a = OP T %x\n%r = OP T %a", {"bitreverse", "freeze", "copy"}},
      {"i3", "%r = OP T %x, %y, C", {"fshl", "fshr"}},
      {"i32", "%a = shl T %x, C\n%b = lshr T %x, 29\n%r = or T %a, %b"},
      {"i1", "%v, %r = OP T %x, C", kChecked},
      {"i3", "%v, %o = OP T %x, C\n" + both, kChecked},
      {"i3", "%v, %o = OP T %x, %x\n" + both, kChecked},
      {"i1", "%r = icmp OP T %x, C", kCompares},
      {"i3", "%r = icmp OP T C, %x", kCompares, "i1"},
      {"i3", "%r = icmp OP T %x, %x", kCompares, "i1"},
      {"i3", "%a = sub T %x, %y\n%r = icmp OP T %a, 0", kCompares, "i1"},
      {"i3", "%a = icmp OP T %x, %y\n%r = xor i1 %a, 1", kCompares, "i1"},
      {"i3", "%n = trunc T %x to i2\n%a = zext i2 %n to T\n%r = icmp OP T %a, C", kCompares, "i1"},
      {"i3", "%n = trunc T %x to i2\n%a = sext i2 %n to T\n%r = icmp OP T %a, C", kCompares, "i1"},
      {"i3", "%a = zext T %x to i5\n%b = zext T %y to i5\n%r = icmp OP i5 %a, %b", kCompares, "i1"},
      {"i3", "%a = sext T %x to i5\n%b = sext T %y to i5\n%r = icmp OP i5 %a, %b", kCompares, "i1"},
      {"i3", "%a = icmp OP T %x, %y\n%r = select i1 %a, T %x, %y", kCompares},
      {"i3", "%a = icmp OP T %x, %y\n%r = select i1 %a, T %y, %x", kCompares},
      {"i3", "%a = trunc T %x to i1\n%b = xor i1 %a, 1\n%r = select i1 %b, T C, D"},
      {"i3", "%r = select i1 OP, T %x, %y", {"0", "1"}},
      {"i3", "%a = zext T %x to i5\n%r = OP i5 %a to i7", {"zext", "sext"}, "i7"},
      {"i3", "%a = OP T %x to i7\n%r = trunc i7 %a to i5", {"zext", "sext"}, "i5"},
      {"i3", "%a = bitcast T %x to <3 x i1>\n%r = bitcast <3 x i1> %a to T"},
      {"f32", "%r = OP T %x, C", {"fadd", "fsub", "fmul", "fdiv"}},
      {"f32", "%a = fneg T %y\n%r = OP T %x, %a", {"fadd", "fsub"}},
      {"f32", "%a = fneg T %x\n%r = OP T %a", {"fneg", "fabs"}},
      {"f32", "%a = ceil T %x\n%r = floor T %a"},
      {"f32", "%a = fcmp OP T C, %x\n%r = xor i1 %a, 1", kFloatCompares, "i1"},
      {"i3", "%a = splat T %x to <3 x T>\n%b = insertelement <3 x T> %a, T %y, C\n%r = "
             "extractelement <3 x T> %b, T D"},
      {"i3",
       "%a = splat T %x to <2 x T>\n%b = splat T %y to <2 x T>\n%c = shufflevector <2 x T> %a, %b, "
       "<2 x i8> <0, OP>\n%r = reduce.add <2 x T> %c",
       {"1", "2"}},
      {"i3", "%a = ptradd ptr @g, T C, scale 3\n%r = ptradd ptr %a, T D", {""}, "ptr"},
  };
}

std::string replaced(std::string text, std::string_view word, std::string_view by) {
  for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + by.size())) {
    text.replace(at, word.size(), by);
  }
  return text;
}

std::vector<Bits> valuesOf(const std::string &type) {
  if (type == "f32") {
    return {0, 0x80000000, 0x3f800000, 0xc0800000, 0x40400000,
            1, 0x7f000000, 0x7f800000, 0x7fc00000};
  }
  return type == "i1" ? std::vector<Bits>{0, 1} : std::vector<Bits>{0, 1, 2, 3, 4, 5, 6, 7};
}

std::set<std::string> sourcesOf(const Shape &shape) {
  const std::string function = fmt::format(
      "@g = global [64 x i8] zeroinitializer\ndefine {0} @f(T %x, T %y) {{\n{1}\nret {0} %r\n}}",
      shape.result, shape.lines);
  std::set<std::string> sources;
  for (const std::string &op : shape.ops) {
    const std::string typed = replaced(replaced(function, "OP", op), "T", shape.type);
    for (const Bits first : valuesOf(shape.type)) {
      for (const Bits second : valuesOf(shape.type)) {
        sources.insert(replaced(replaced(typed, "C", fmt::format("{:#x}", first)), "D",
                                fmt::format("{:#x}", second)));
      }
    }
  }
  return sources;
}

/// A NaN that was any may have become one in particular.
bool refines(const Pattern &after, const Pattern &before) {
  if (before.nans.empty() || !after.nans.empty()) {
    return after == before;
  }
  uint32_t bits = 0;
  std::memcpy(&bits, after.bytes.data(), sizeof bits);
  return ir::isNanBits(kF32, bits);
}

void expectSameResults(const Module &original, const Module &folded, const Shape &shape) {
  Reference before(original);
  Reference after(folded);
  const Type type = original.signature(FunctionId{0}).params[0].type;
  const std::vector<Bits> values = valuesOf(shape.type);
  for (const Bits x : values) {
    for (const Bits y : shape.lines.contains("%y") || shape.lines.contains("%OP")
                            ? values
                            : std::vector<Bits>{0}) {
      const Call call{.function = FunctionId{0}, .arguments = {{type, {x}}, {type, {y}}}};
      if (const auto expected = before.run(call)) {
        const auto got = after.run(call);
        ASSERT_TRUE(got && refines(*got->results, *expected->results))
            << fmt::format("x = {}, y = {}\n{}{}", x, y, toString(original), toString(folded));
      }
    }
  }
}

TEST(FoldRules, EachFiresAndKeepsEveryDefinedResult) {
  std::set<std::string, std::less<>> fired;
  const auto record = [&](std::string_view step) {
    fired.emplace(step);
    return true;
  };
  for (const Shape &shape : shapes()) {
    for (const std::string &source : sourcesOf(shape)) {
      const Result<Module> original = parseModule(source);
      ASSERT_TRUE(original) << original.error().message << "\n" << source;
      const Module folded = builder::replay(*original, {.gate = record}).value();
      ASSERT_TRUE(verify(folded)) << source;
      expectSameResults(*original, folded, shape);
    }
  }
  for (const builder::Rule &rule : builder::allRules()) {
    EXPECT_TRUE(fired.contains(rule.name)) << rule.name << " needs a shape in this test";
  }
}

} // namespace
} // namespace lockstep::oracle
