#include "fuzz/blame/plain_program.h"

#include "fuzz/blame/bare_module.h"
#include "oracle/system/folders.h"
#include "oracle/system/wire.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace lockstep::fuzz {
namespace {

constexpr std::string_view kPlainCode = R"(
@total = dso_local global i32 0
declare i32 @outside(i32)

define i32 @plain(i32 %a, i32 %b, i64 %c, double %x, ptr %p) {
entry:
  %same = add i32 %a, 0
  %unused = sub i32 %a, %b
  %seven = add i32 3, 4
  %scaled = mul i32 %b, 8
  %sum = add i32 %same, %scaled
  %wide = mul i64 %c, %c
  store i64 %wide, ptr %p
  %less = icmp slt i32 %sum, %b
  br i1 %less, label %then, label %end
then:
  %old = load i32, ptr @total
  %mixed = xor i32 %old, %seven
  %twice = fadd double %x, %x
  store double %twice, ptr %p
  %called = call i32 @outside(i32 %mixed)
  br label %end
end:
  %result = phi i32 [ %sum, %entry ], [ %called, %then ]
  ret i32 %result
}
)";

/// A row to vectorise, loops to vectorise and unroll, a slot, a known branch and a known argument.
constexpr std::string_view kWorkForOptimizer = R"(
define void @row(ptr noalias %out, ptr noalias %in) {
  %in1 = getelementptr i64, ptr %in, i64 1
  %out1 = getelementptr i64, ptr %out, i64 1
  %a0 = load i64, ptr %in
  %a1 = load i64, ptr %in1
  %b0 = add i64 %a0, 3
  %b1 = add i64 %a1, 5
  store i64 %b0, ptr %out
  store i64 %b1, ptr %out1
  ret void
}

define i32 @loops(ptr %out, ptr %in, i64 %n) {
entry:
  br label %copy
copy:
  %i = phi i64 [ 0, %entry ], [ %next, %copy ]
  %from = getelementptr inbounds i32, ptr %in, i64 %i
  %to = getelementptr inbounds i32, ptr %out, i64 %i
  %value = load i32, ptr %from
  %more = add i32 %value, 1
  store i32 %more, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %between, label %copy
between:
  br label %add
add:
  %j = phi i64 [ 0, %between ], [ %after, %add ]
  %sum = phi i32 [ 0, %between ], [ %added, %add ]
  %at = getelementptr inbounds i32, ptr %in, i64 %j
  %term = load i32, ptr %at
  %added = add i32 %sum, %term
  %after = add nuw nsw i64 %j, 1
  %again = icmp ult i64 %after, 4
  br i1 %again, label %add, label %end
end:
  ret i32 %added
}

define internal i32 @slot(i32 %a, i32 %known) {
entry:
  %cell = alloca i32
  store i32 0, ptr %cell
  store i32 %a, ptr %cell
  %small = icmp ult i32 %a, 5
  br i1 %small, label %check, label %end
check:
  %sure = icmp ult i32 %a, 9
  br i1 %sure, label %write, label %end
write:
  store i32 %known, ptr %cell
  br label %end
end:
  %result = load i32, ptr %cell
  ret i32 %result
}

define i32 @caller(i32 %a) {
  %result = call i32 @slot(i32 %a, i32 2)
  ret i32 %result
}
)";

} // namespace

Blocks blocksOfPlainProgram(Workbench &bench) {
  const std::string program = fmt::format(
      "{}{}", kPlainCode, bench.half() == oracle::CompilerHalf::Optimizer ? kWorkForOptimizer : "");
  const auto trace = [&]() -> Result<std::string> {
    const oracle::ReadModule plain = oracle::readLlvm(program).value();
    const ToolTrace traced = bench.traceAllBut({bareTextOf(*plain.module, bench.dialect())}, {});
    if (!traced.run.ending.succeeded() || traced.blocks.empty()) {
      return fail("the tool fails on a plain program");
    }
    return oracle::wire::encode(traced.blocks);
  };
  const std::string key =
      fmt::format("plain {} {} {}", bench.map()->build(), bench.command().flags, program);
  const std::string cached = oracle::cachedText(key, trace).value_or("");
  auto blocks = oracle::wire::Reader(cached).next<Blocks>();
  // The cache is a file that anyone may have damaged.
  const uint32_t count = bench.map()->blocks().blockCount();
  std::erase_if(blocks, [&](oracle::BlockNumber block) { return block >= count; });
  return blocks;
}

} // namespace lockstep::fuzz
