#include "generators/conform/families.h"

#include <fmt/format.h>

namespace lockstep::generators::conform {
namespace {

constexpr std::string_view kCall = R"(
define $T @second($T %x, $T %y) noinline {
entry:
  ret $T %y
}
define $T @f($T %x, $T %y) {
entry:
  %r = call $K $T @second($T %y, $T $X)
  ret $T %r
})";

constexpr std::string_view kIndirectCall = R"(
define $T @first($T %x, $T %y) {
entry:
  ret $T %x
}
define $T @second($T %x, $T %y) {
entry:
  ret $T %y
}
define $T @f($T %x, $T %y, i1 %which) {
entry:
  %callee = select i1 %which, ptr @first, ptr @second
  %r = call $T %callee($T %x, $T %y)
  store $T %x, ptr @out
  ret $T %r
})";

// More arguments than there are registers of any kind.
constexpr std::string_view kStackArguments = R"(
define $T @late($T %a, $T %b, $T %c, $T %d, $T %e, $T %g, $T %h, $T %i, $T %j, $T %k) noinline {
entry:
  store $T %k, ptr @out
  ret $T %j
}
define $T @f($T %x, $T %y) {
entry:
  %r = call $T @late($T $C, $T $C, $T $C, $T $C, $T $C, $T $C, $T $C, $T $C, $T %x, $T %y)
  ret $T %r
})";

constexpr std::string_view kExtendedCall = R"(
define $E $T @widen($T $E %x) noinline {
entry:
  %wide = $W $T %x to i64
  store i64 %wide, ptr @out
  %r = xor $T %x, -1
  ret $T %r
}
define i64 @f(i64 %x) {
entry:
  %narrow = trunc i64 %x to $T
  %back = call $E $T @widen($T $E %narrow)
  %r = $W $T %back to i64
  ret i64 %r
})";

constexpr std::string_view kTwoResults = R"(
define {$T, $T} @swap($T %x, $T %y) noinline {
entry:
  ret $T %y, $T %x
}
define $T @f($T %x, $T %y) {
entry:
  %a, %b = call {$T, $T} @swap($T %x, $T %y)
  store $T %b, ptr @out
  ret $T %a
})";

constexpr std::string_view kThroughMemory = R"(
define void @copy(ptr sret(64, 64) %to, ptr byval(64, 64) %from) noinline {
entry:
  %x = load $T, ptr %from
  store volatile $T $C, ptr %from
  store $T %x, ptr %to
  ret
}
define void @f($T %x, ptr %p) {
entry:
  store $T %x, ptr %p
  call void @copy(ptr sret(64, 64) @out, ptr byval(64, 64) %p)
  ret
})";

constexpr std::string_view kReturn = R"(
define $R @f($T %x, $T %y) {
entry:
  ret $X
})";

constexpr std::string_view kGuard = R"(
define i32 @f(i1 %condition, $T %x) {
entry:
  $O i1 $G, ptr @lockstep.exit, $T %x, $T $C, exit 3
  store $T %x, ptr @out
  ret i32 -1
})";

constexpr std::string_view kExitCall = R"(
define i64 @f($T %x) {
entry:
  %r = exitcall ptr @lockstep.exit, $T %x, $T $C, exit 5
  store $T %x, ptr @out
  ret i64 %r
})";

constexpr std::string_view kPinned = R"(
pinned 4
define $T @read() noinline {
entry:
  %r = pinned.load $T, register $N
  pinned.store $T $C, register $N
  ret $T %r
}
define {$T, $T} @f($T %x) {
entry:
  pinned.store $T %x, register $N
  %a = call $T @read()
  %b = pinned.load $T, register $N
  ret $T %a, $T %b
})";

// The call gives the allocator a reason to spill.
constexpr std::string_view kBind = R"(
define void @disturb() noinline {
entry:
  store volatile i8 1, ptr @out
  ret
}
define $T @f($T %x) {
entry:
  %home = slot 8, align 8
  %r = bind $T $X, ptr %home
  call void @disturb()
  ret $T %r
})";

void addCalls(CellList &cells) {
  const Type type = cells.type();
  cells.addTemplate("x", kCall, {{'K', ""}, {'X', "%x"}});
  cells.addTemplate("c", kCall, {{'K', ""}, {'X', "$C"}});
  for (const char *kind : {"tail", "musttail", "notail"}) {
    cells.addTemplate(kind, kCall, {{'K', kind}, {'X', "%x"}});
  }
  cells.addTemplate("indirect", kIndirectCall);
  cells.addTemplate("stack", kStackArguments);
  cells.addTemplate("two-results", kTwoResults);
  if (type.totalBits() % kBitsPerByte == 0) {
    cells.addTemplate("byval-sret", kThroughMemory);
  }
  if (isScalarInteger(type) && type.bits() <= kI32.bits()) {
    cells.addTemplate("signext", kExtendedCall, {{'E', "signext"}, {'W', "sext"}});
    cells.addTemplate("zeroext", kExtendedCall, {{'E', "zeroext"}, {'W', "zext"}});
  }
}

void addPinned(CellList &cells) {
  const bool isWord = cells.type() == kI64 || cells.type() == kPtr;
  for (unsigned number = 0; isWord && number < kMaxPinnedRegisters; ++number) {
    cells.addTemplate(fmt::format("register-{}", number), kPinned,
                      {{'N', fmt::format("{}", number)}});
  }
}

} // namespace

void addCallCells(CellList &cells) {
  switch (ir::shapeOf(cells.op())) {
  case ir::Shape::Call:
    addCalls(cells);
    break;
  case ir::Shape::Ret:
    cells.addTemplate("x", kReturn, {{'R', "$T"}, {'X', "$T %y"}});
    cells.addTemplate("c", kReturn, {{'R', "$T"}, {'X', "$T $C"}});
    cells.addTemplate("xx", kReturn, {{'R', "{$T, $T}"}, {'X', "$T %y, $T %x"}});
    break;
  case ir::Shape::Guard:
    cells.addTemplate("x", kGuard, {{'G', "%condition"}});
    if (cells.type() == kCarrierType) {
      cells.addTemplate("true", kGuard, {{'G', "true"}});
      cells.addTemplate("false", kGuard, {{'G', "false"}});
    }
    break;
  case ir::Shape::ExitCall:
    cells.addTemplate("x", kExitCall);
    break;
  case ir::Shape::Bind:
    if (cells.type().isScalar() && cells.type().bits() <= kPointerBits) {
      cells.addTemplate("x", kBind, {{'X', "%x"}});
      cells.addTemplate("c", kBind, {{'X', "$C"}});
    }
    break;
  default:
    addPinned(cells);
  }
}

} // namespace lockstep::generators::conform
