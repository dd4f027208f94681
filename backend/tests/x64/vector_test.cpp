#include "backend/tests/support/compile_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <random>
#include <string>
#include <vector>

// Each vector instruction is compared with the scalar one on every lane, at every level.
namespace lockstep::samples {
namespace {

using Bytes = std::array<uint8_t, 16>;
using Kernel = void(const void *left, const void *right, void *result);

struct Shape {
  std::string element;
  unsigned size;

  unsigned lanes() const { return 16 / size; }
  std::string vector() const { return fmt::format("<{} x {}>", lanes(), element); }
};

const std::vector<Shape> kIntegers{{"i8", 1}, {"i16", 2}, {"i32", 4}, {"i64", 8}};
const std::vector<Shape> kFloats{{"f32", 4}, {"f64", 8}};

/// `body` makes %r from %a and %b.
std::string kernel(std::string_view name, std::string_view type, std::string_view body) {
  return fmt::format(R"(
    define void @{0}(ptr %left, ptr %right, ptr %result) {{
    entry:
      %a = load {1}, ptr %left, align 1
      %b = load {1}, ptr %right, align 1
      {2}
      store {1} %r, ptr %result, align 1
      ret
    }})",
                     name, type, body);
}

/// Few distinct bytes make lanes equal in part or whole, and reach the extremes and NaN.
Bytes awkwardBytes(std::mt19937 &random) {
  constexpr std::array<uint8_t, 7> kBytes{0, 0, 1, 0x7f, 0x80, 0xff, 0xff};
  Bytes bytes{};
  for (uint8_t &byte : bytes) {
    byte = random() % 8 == 0 ? random() : kBytes[random() % kBytes.size()];
  }
  return bytes;
}

/// In `body`, {0} is the type, {1} that of a comparison, and {2} and {3} enclose a constant.
void expectLaneWise(const Shape &shape, const std::string &body) {
  const std::string mask = fmt::format("<{} x i1>", shape.lanes());
  const std::string text =
      kernel("vector", shape.vector(),
             fmt::format(fmt::runtime(body), shape.vector(), mask, "splat(", ")")) +
      kernel("scalar", shape.element, fmt::format(fmt::runtime(body), shape.element, "i1", "", ""));
  for (const Cpu cpu : runnableLevels()) {
    const Code code = compileText(text, cpu);
    std::mt19937 random(shape.size);
    for (int round = 0; round < 200; ++round) {
      const Bytes left = awkwardBytes(random);
      Bytes right = awkwardBytes(random);
      std::memcpy(&right[4], &left[4], round % 3 * 4 + round % 2 * 4);
      Bytes got{};
      Bytes expected{};
      code.function<Kernel>("vector")(&left, &right, &got);
      for (unsigned offset = 0; offset < 16; offset += shape.size) {
        code.function<Kernel>("scalar")(&left[offset], &right[offset], &expected[offset]);
      }
      ASSERT_EQ(got, expected) << text << "\nat level " << static_cast<int>(cpu);
    }
  }
}

std::string selectBy(std::string_view comparison) {
  return fmt::format("%c = {} {{0}} %a, %b\n%r = select {{1}} %c, {{0}} %a, {{2}}3{{3}}",
                     comparison);
}

TEST(Vectors, IntegerArithmetic) {
  for (const Shape &shape : kIntegers) {
    for (const char *op : {"add", "sub", "mul", "smin", "smax", "umin", "umax", "sadd.sat",
                           "uadd.sat", "ssub.sat", "usub.sat"}) {
      expectLaneWise(shape, fmt::format("%r = {} {{0}} %a, %b", op));
    }
    expectLaneWise(shape, "%r = abs {0} %a");
  }
}

TEST(Vectors, Shifts) {
  for (const Shape &shape : kIntegers) {
    for (const char *op : {"shl", "lshr", "ashr"}) {
      for (const unsigned count : {0U, 3U, shape.size * 8 - 1}) {
        expectLaneWise(shape, fmt::format("%r = {} {{0}} %a, {{2}}{}{{3}}", op, count));
      }
      expectLaneWise(shape, fmt::format("%n = and {{0}} %b, {{2}}{}{{3}}\n%r = {} {{0}} %a, %n",
                                        shape.size * 8 - 1, op));
    }
  }
}

TEST(Vectors, Comparisons) {
  for (const Shape &shape : kIntegers) {
    for (const char *name : {"eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"}) {
      expectLaneWise(shape, selectBy(fmt::format("icmp {}", name)));
    }
  }
  for (const Shape &shape : kFloats) {
    for (const char *name : {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq",
                             "ugt", "uge", "ult", "ule", "une", "true"}) {
      expectLaneWise(shape, selectBy(fmt::format("fcmp {}", name)));
    }
  }
}

/// `lanes` says where each lane of the result comes from, counting through both operands.
void expectLanes(const Shape &shape, const std::string &body, const std::vector<unsigned> &lanes) {
  std::array<uint8_t, 32> operands{};
  for (size_t index = 0; index < operands.size(); ++index) {
    operands[index] = 0x81 + 3 * index;
  }
  Bytes expected{};
  for (size_t lane = 0; lane < lanes.size(); ++lane) {
    std::memcpy(&expected[lane * shape.size], &operands[lanes[lane] * shape.size], shape.size);
  }
  for (const Cpu cpu : runnableLevels()) {
    Bytes got{};
    compileText(kernel("f", shape.vector(), body), cpu)
        .function<Kernel>("f")(operands.data(), &operands[16], &got);
    ASSERT_EQ(got, expected) << body << "\nat level " << static_cast<int>(cpu);
  }
}

void expectShuffle(const Shape &shape, const std::vector<unsigned> &lanes) {
  expectLanes(shape,
              fmt::format("%r = shufflevector {} %a, %b, <{} x i8> <{}>", shape.vector(),
                          shape.lanes(), fmt::join(lanes, ", ")),
              lanes);
}

TEST(Vectors, Shuffles) {
  for (const Shape &shape : kIntegers) {
    std::mt19937 random(shape.size);
    std::vector<unsigned> lanes(shape.lanes());
    for (int round = 0; round < 40; ++round) {
      for (unsigned &lane : lanes) {
        lane = random() % (shape.lanes() * (round % 4 == 0 ? 1 : 2));
      }
      expectShuffle(shape, lanes);
    }
    for (const unsigned start : {0U, shape.lanes() / 2}) {
      for (unsigned lane = 0; lane < lanes.size(); ++lane) {
        lanes[lane] = start + lane / 2 + lane % 2 * shape.lanes();
      }
      expectShuffle(shape, lanes);
    }
  }
}

TEST(Vectors, ExtractsInsertsAndSplatsEveryLane) {
  for (const std::vector<Shape> &shapes : {kIntegers, kFloats}) {
    for (const Shape &shape : shapes) {
      for (unsigned lane = 0; lane < shape.lanes(); ++lane) {
        const std::string extract =
            fmt::format("%e = extractelement {} %b, i32 {}\n", shape.vector(), lane);
        std::vector<unsigned> lanes(shape.lanes(), shape.lanes() + lane);
        expectLanes(shape,
                    fmt::format("{}%r = splat {} %e to {}", extract, shape.element, shape.vector()),
                    lanes);
        for (unsigned other = 0; other < shape.lanes(); ++other) {
          lanes[other] = other == lane ? lanes[other] : other;
        }
        expectLanes(shape,
                    fmt::format("{}%r = insertelement {} %a, {} %e, i32 {}", extract,
                                shape.vector(), shape.element, lane),
                    lanes);
      }
    }
  }
}

} // namespace
} // namespace lockstep::samples
