#include "backend/ir/typing.h"
#include "generators/conform/families.h"

#include <fmt/format.h>

namespace lockstep::generators::conform {
namespace {

// `%p` and `%q` are the same, which no compiler knows, so a load cannot be optimised away.
constexpr std::string_view kLoad = R"(
define $T @f($T %x, ptr %p, ptr %q) {
entry:
  %to = ptradd ptr %p, i64 $D, scale 1
  %from = ptradd ptr %q, i64 $D, scale 1
  store $T %x, ptr %to$A
  %r = load $V $T, ptr %from$A
  ret $T %r
})";

constexpr std::string_view kLoadGlobal = R"(
define $T @f($T %x, ptr %p) {
entry:
  store $T %x, ptr %p
  %r = load $T, ptr @in
  ret $T %r
})";

constexpr std::string_view kStore = R"(
define void @f($T %x, ptr %p) {
entry:
  %to = ptradd ptr $P, i64 $D, scale 1
  store $V $T $X, ptr %to$A
  ret
})";

constexpr std::string_view kStoreTruncated = R"(
define void @f($T %x, ptr %p) {
entry:
  store.trunc $T $X, ptr %p to $U
  ret
})";

// On a pointer to no object, so that every index has a result.
constexpr std::string_view kPointerAdd = R"(
define i64 @f($T %x, i64 %address) {
entry:
  %p = inttoptr i64 %address to ptr
  %sum = ptradd ptr %p, $T $X, scale $S
  %r = ptrtoint ptr %sum to i64
  ret i64 %r
})";

constexpr std::string_view kFlaggedPointerAdd = R"(
define ptr @f($T %x, ptr %p) {
entry:
  %r = ptradd $V ptr %p, $T %x, scale 4
  ret ptr %r
})";

constexpr std::string_view kIndexedLoad = R"(
define i32 @f($T %x, ptr %p) {
entry:
  %middle = ptradd inbounds ptr %p, i64 64, scale 1
  %place = ptradd inbounds ptr %middle, $T %x, scale $S
  %r = load i32, ptr %place, align 1
  ret i32 %r
})";

constexpr std::string_view kThroughPointer = R"(
define $R @f($S %x) {
entry:
  %p = inttoptr $S $X to ptr
  %r = ptrtoint ptr %p to $R
  ret $R %r
})";

constexpr std::string_view kBlockOp = R"(
define void @f($T %x, i8 %count, ptr %p) {
entry:
  %low = and i8 %count, 63
  %n = zext i8 %low to i64
  %next = ptradd ptr %p, i64 3, scale 1
  $O $X, i64 $N, align 1
  ret
})";

void addAccesses(CellList &cells) {
  const bool loads = cells.op() == Op::Load;
  const auto add = [&](const char *form, const char *offset, const char *alignment,
                       const char *flag, const char *base = "%p", const char *value = "%x") {
    cells.addTemplate(form, loads ? kLoad : kStore,
                      {{'D', offset}, {'A', alignment}, {'V', flag}, {'P', base}, {'X', value}});
  };
  add("aligned", "64", "", "");
  add("unaligned", "1", ", align 1", "");
  add("volatile", "0", "", "volatile");
  if (loads) {
    cells.addTemplate("global", kLoadGlobal);
  } else {
    add("global", "64", "", "", "@in");
    add("constant", "0", "", "", "%p", "$C");
  }
}

void addTruncatingStores(CellList &cells) {
  const Type type = cells.type();
  const auto add = [&](const std::string &word, Type narrow) {
    for (const auto &[source, value] : {std::pair{"x", "%x"}, {"c", "$C"}}) {
      cells.addTemplate(fmt::format("to-{}.{}", word, source), kStoreTruncated,
                        {{'U', toString(narrow)}, {'X', value}});
    }
  };
  for (const Type narrow : sweptTypes()) {
    if (type.isScalar() && ir::isValidCast(Op::Trunc, type, narrow)) {
      add(toString(narrow), narrow);
    }
  }
  for (unsigned lanes = type.lanes() - 1; lanes > 0; lanes /= 2) {
    add(fmt::format("{}-lanes", lanes), Type::vector(type.element(), lanes));
  }
}

void addPointerSums(CellList &cells) {
  for (const char *scale : {"1", "2", "4", "8", "24"}) {
    cells.addTemplate(fmt::format("scale-{}.x", scale), kPointerAdd, {{'X', "%x"}, {'S', scale}});
    cells.addTemplate(fmt::format("scale-{}.load", scale), kIndexedLoad, {{'S', scale}});
  }
  cells.addTemplate("c", kPointerAdd, {{'X', "$C"}, {'S', "4"}});
  for (const char *flag : {"inbounds", "nuw"}) {
    cells.addTemplate(flag, kFlaggedPointerAdd, {{'V', flag}});
  }
}

void addPointerCasts(CellList &cells) {
  const bool toPointer = cells.op() == Op::IntToPtr;
  for (const auto &[form, value] : {std::pair{"x", "%x"}, {"c", toPointer ? "$C" : "-81985529"}}) {
    cells.addTemplate(
        form, kThroughPointer,
        {{'S', toPointer ? "$T" : "i64"}, {'R', toPointer ? "i64" : "$T"}, {'X', value}});
  }
}

void addBlockOps(CellList &cells) {
  using Operands = std::vector<std::pair<const char *, const char *>>;
  Operands choices = {{"apart", "ptr @out, ptr %next"}};
  if (cells.op() == Op::MemMove) {
    choices = {{"up", "ptr %next, ptr @in"}, {"down", "ptr @in, ptr %next"}};
  } else if (cells.op() == Op::MemSet) {
    choices = {{"x", "ptr %next, i8 %x"}, {"c", "ptr %next, i8 $C"}, {"zero", "ptr %next, i8 0"}};
  }
  for (const auto &[word, operands] : choices) {
    for (const char *size : {"%n", "0", "1", "3", "8", "15", "16", "33", "64", "150"}) {
      cells.addTemplate(fmt::format("{}.size-{}", word, *size == '%' ? "x" : size), kBlockOp,
                        {{'X', operands}, {'N', size}});
    }
  }
}

} // namespace

void addMemoryCells(CellList &cells) {
  const Op op = cells.op();
  const Type type = cells.type();
  if (op == Op::Load || op == Op::Store) {
    addAccesses(cells);
  } else if (op == Op::StoreTrunc) {
    addTruncatingStores(cells);
  } else if (op == Op::PtrAdd) {
    if (isScalarInteger(type) && type.bits() <= kPointerBits) {
      addPointerSums(cells);
    }
  } else if (ir::isCast(op)) {
    if (isScalarInteger(type)) {
      addPointerCasts(cells);
    }
  } else if (type == kI8) {
    addBlockOps(cells);
  }
}

} // namespace lockstep::generators::conform
