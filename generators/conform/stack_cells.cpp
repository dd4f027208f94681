#include "backend/ir/bits.h"
#include "generators/conform/families.h"

#include <fmt/format.h>

namespace lockstep::generators::conform {
namespace {

constexpr std::string_view kSlots = R"(
define $T @f($T %x, $T %y, i1 %first) {
entry:
  %a = slot $N, align $A
  %b = slot $N, align $A
  store $T %x, ptr %a
  store $T %y, ptr %b
  %p = select i1 %first, ptr %a, ptr %b
  %r = load volatile $T, ptr %p
  ret $T %r
})";

constexpr std::string_view kLifetimes = R"(
define $T @f($T %x, $T %y) {
entry:
  %a = slot 4, align 4
  %b = slot 4, align 4
  lifetime.start ptr %a
  store volatile $T %x, ptr %a
  lifetime.start ptr %b
  store volatile $T %y, ptr %b
  %one = load volatile $T, ptr %a
  lifetime.end ptr %a
  %other = load volatile $T, ptr %b
  lifetime.end ptr %b
  %r = sub $T %one, %other
  ret $T %r
})";

// What is allocated in the loop must leave alone what was allocated before it.
constexpr std::string_view kAllocations = R"(
define $T @f($T %x, $T %y, i8 %count) {
entry:
  %extra = zext i8 %count to i64
  %size = add i64 %extra, 4
  %kept = alloca i64 $N
  store volatile $T %x, ptr %kept
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  $B
  %p = alloca i64 $N
  store volatile $T %y, ptr %p
  %last = load volatile $T, ptr %p
  $E
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br.if i1 %more, label %loop, label %done
done:
  %first = load volatile $T, ptr %kept
  %r = sub $T %first, %last
  ret $T %r
})";

// Ten arguments are more than either kind of register holds.
constexpr std::string_view kVariadic = R"(
define $T @pick(i32 %position, ...) noinline {
entry:
  %list = slot 24, align 8
  %copy = slot 24, align 8
  va.start ptr %list
  %skipped = va.arg i32, ptr %list
  $B
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %r = va.arg $T, ptr $L
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %position
  br.if i1 %more, label %loop, label %done
done:
  $E
  va.end ptr %list
  ret $T %r
}
define $T @f($T %x, $T %y, i8 %choice) {
entry:
  %small = urem i8 %choice, 10
  %n = zext i8 %small to i32
  %r = call $T @pick(i32 %n, ... i32 7, $G, $G, $G, $T %x)
  ret $T %r
})";

void addAllocations(CellList &cells) {
  const bool frees = cells.op() == Op::AllocaFree;
  const bool restores = cells.op() == Op::StackSave || cells.op() == Op::StackRestore;
  const char *end = frees ? "alloca.free ptr %p" : "";
  for (const auto &[form, size] : {std::pair{"x", "%size"}, {"c", "20"}}) {
    cells.addTemplate(form, kAllocations,
                      {{'N', size},
                       {'B', restores ? "%saved = stacksave" : ""},
                       {'E', restores ? "stackrestore ptr %saved" : end}});
  }
}

void addVariadic(CellList &cells) {
  const bool copies = cells.op() == Op::VaCopy;
  cells.addTemplate("x", kVariadic,
                    {{'B', copies ? "va.copy ptr %copy, ptr %list" : ""},
                     {'G', "$T %x, $T %y, $T $C"},
                     {'L', copies ? "%copy" : "%list"},
                     {'E', copies ? "va.end ptr %copy" : ""}});
}

} // namespace

void addStackCells(CellList &cells) {
  const Type type = cells.type();
  const std::string size = fmt::format("{}", ir::naturalAlignment(type));
  switch (cells.op()) {
  case Op::Slot:
    cells.addTemplate("natural", kSlots, {{'N', size}, {'A', size}});
    cells.addTemplate("large", kSlots, {{'N', "8192"}, {'A', "128"}});
    break;
  case Op::VaStart:
  case Op::VaCopy:
  case Op::VaEnd:
  case Op::VaArg:
    if (type == kI32 || type == kI64 || type == kF64 || type == kPtr) {
      addVariadic(cells);
    }
    break;
  case Op::LifetimeStart:
  case Op::LifetimeEnd:
    if (type == kCarrierType) {
      cells.addTemplate("x", kLifetimes);
    }
    break;
  default:
    if (type == kCarrierType) {
      addAllocations(cells);
    }
  }
}

} // namespace lockstep::generators::conform
