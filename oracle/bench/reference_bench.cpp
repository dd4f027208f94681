#include "oracle/case/case_file.h"
#include "oracle/reference/reference.h"
#include "oracle/reference/values/evaluate.h"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <array>
#include <string>
#include <string_view>

namespace lockstep::oracle {
namespace {

/// A loop that turns `%x` into `%y` ten thousand times.
std::string loopOf(std::string_view type, std::string_view start, std::string_view body) {
  return fmt::format(R"(
    @table = global [256 x i32] zeroinitializer, align 4
    define i32 @twice(i32 %v) {{
    entry:
      %s = slot 4, align 4
      store i32 %v, ptr %s
      %w = load i32, ptr %s
      %r = add i32 %v, %w
      ret i32 %r
    }}
    define {0} @main() {{
    entry:
      br label %loop
    loop:
      %i = phi i32 [0, %entry], [%next, %loop]
      %x = phi {0} [{1}, %entry], [%y, %loop]
      {2}
      %next = add nsw i32 %i, 1
      %more = icmp slt i32 %next, 10000
      br.if i1 %more, label %loop, label %done
    done:
      ret {0} %y
    }})",
                     type, start, body);
}

std::string mixingLoop(std::string_view type, std::string_view constant) {
  return loopOf(type, constant,
                fmt::format(R"(
    %a = mul {0} %x, {1}
    %b = lshr {0} %a, {1}
    %c = xor {0} %a, %b
    %d = shl {0} %c, {1}
    %e = sub {0} %d, %x
    %y = add {0} %e, {1})",
                            type, constant));
}

void interpret(benchmark::State &state, const std::string &text) {
  const Case subject = parseCase(text).value();
  Reference reference(subject.module);
  for ([[maybe_unused]] auto iteration : state) {
    if (const auto expectation = reference.run(subject.calls.front()); !expectation) {
      state.SkipWithError(expectation.error().message.c_str());
      return;
    }
  }
  state.counters["per_instruction"] = {static_cast<double>(reference.steps()),
                                       benchmark::Counter::kIsIterationInvariantRate |
                                           benchmark::Counter::kInvert};
}

BENCHMARK_CAPTURE(interpret, i32, mixingLoop("i32", "5"));
BENCHMARK_CAPTURE(interpret, i128, mixingLoop("i128", "5"));
BENCHMARK_CAPTURE(interpret, v4i32, mixingLoop("<4 x i32>", "splat(5)"));
BENCHMARK_CAPTURE(interpret, f64, loopOf("f64", "1.0", R"(
    %a = fmul f64 %x, 0.75
    %b = fadd f64 %a, 3.0
    %c = fdiv f64 %b, 1.5
    %d = fcmp olt f64 %c, %x
    %e = select i1 %d, f64 %c, %b
    %y = fsub f64 %e, 0.25)"));
BENCHMARK_CAPTURE(interpret, memory, loopOf("i32", "1", R"(
    %k = and i32 %x, 255
    %p = ptradd inbounds ptr @table, i32 %k, scale 4
    %v = load i32, ptr %p
    %w = add i32 %v, %i
    store i32 %w, ptr %p
    %y = load i32, ptr %p)"));
BENCHMARK_CAPTURE(interpret, calls, loopOf("i32", "1", "%y = call i32 @twice(i32 %x)"));
/// What each input of a small generated function costs, whatever it computes.
BENCHMARK_CAPTURE(interpret, empty_call, "define i32 @main() {\nentry:\nret i32 1\n}");

void evaluateAdd(benchmark::State &state) {
  const Known operand = Known::exact(kI32, std::array<Bits, 1>{3});
  const std::array operands{&operand, &operand};
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(evaluate(Op::Add, {.flags = kNsw}, {kI32}, operands));
  }
}
BENCHMARK(evaluateAdd);

} // namespace
} // namespace lockstep::oracle
