#include "backend/ir/typing.h"
#include "generators/conform/families.h"

#include <fmt/format.h>

#include <array>

namespace lockstep::generators::conform {
namespace {

// The cell has neighbours, which must not change. `%p` and `%q` are the same.
constexpr std::string_view kAtomic = R"(
define $R @f($T %old, $T %x, $T %y, ptr %p, ptr %q) {
entry:
  %before = ptradd ptr %p, i64 $D, scale 1
  %cell = ptradd ptr %q, i64 $D, scale 1
  store $T %old, ptr %before
  $I
  $U
})";

constexpr std::string_view kBranchOnFlag = R"(br.if i1 %flag, label %yes, label %no
yes:
  store volatile i8 0, ptr %p
  ret i32 1
no:
  ret i32 2)";

constexpr std::string_view kFence = R"(
define $T @f($T %x, ptr %p, ptr %q) {
entry:
  store $T %x, ptr %p
  fence $M
  %r = load $T, ptr %q
  ret $T %r
})";

/// What is done with the results `%r` and `%flag`.
struct ResultUse {
  std::string_view name;
  std::string_view resultType;
  std::string text;
};

void add(CellList &cells, const std::string &form, const std::string &instruction,
         const ResultUse &use) {
  // An odd multiple of its size, so that a narrow cell lies within a word.
  const std::string offset = fmt::format("{}", 3 * cells.type().storeSize());
  cells.addTemplate(
      fmt::format("{}.{}", form, use.name), kAtomic,
      {{'I', instruction}, {'U', use.text}, {'R', std::string(use.resultType)}, {'D', offset}});
}

ResultUse returned() { return {"returned", "$T", "ret $T %r"}; }
ResultUse unused() { return {"unused", "void", "ret"}; }

void addReadModifyWrites(CellList &cells, Ordering ordering) {
  const Type type = cells.type();
  std::vector<ResultUse> uses = {returned(), unused()};
  if (type.isInteger()) {
    uses.push_back({"tested", "i32", fmt::format("%flag = icmp eq $T %r, %x\n{}", kBranchOnFlag)});
  }
  for (const RmwOp rmw : ir::rmwOps()) {
    if (rmw != RmwOp::Xchg && (type.isPointer() || ir::isFloatRmw(rmw) != type.isFloat())) {
      continue;
    }
    const auto addWith = [&](std::string_view word, std::string_view operand,
                             const ResultUse &use) {
      add(cells, fmt::format("{}.{}.{}", ir::nameOf(rmw), ir::nameOf(ordering), word),
          fmt::format("%r = atomicrmw {} ptr %cell, $T {} {}", ir::nameOf(rmw), operand,
                      ir::nameOf(ordering)),
          use);
    };
    for (const ResultUse &use : uses) {
      addWith("x", "%x", use);
      if (ordering == Ordering::SeqCst) {
        addWith("c", "$C", use);
      }
    }
    // These make it a load, an increment or a store, which compilers have special code for.
    if (ordering == Ordering::SeqCst && type.isInteger()) {
      addWith("zero", "0", returned());
      addWith("one", "1", unused());
      addWith("ones", "-1", returned());
    }
  }
}

void addExchanges(CellList &cells, Ordering ordering) {
  const std::array<ResultUse, 5> uses = {{{"both", "{$T, i1}", "ret $T %r, i1 %flag"},
                                          returned(),
                                          {"flag", "i1", "ret i1 %flag"},
                                          {"branch", "i32", std::string(kBranchOnFlag)},
                                          unused()}};
  for (const Ordering failure : ir::failureOrderings()) {
    const std::string form = fmt::format("{}.{}", ir::nameOf(ordering), ir::nameOf(failure));
    const auto with = [&](std::string_view operands) {
      return fmt::format("%r, %flag = cmpxchg ptr %cell, {} {} {}", operands, ir::nameOf(ordering),
                         ir::nameOf(failure));
    };
    for (const ResultUse &use : uses) {
      add(cells, form + ".xx", with("$T %x, $T %y"), use);
    }
    // Sampled rows that succeed have all their values alike, so these differ in what they store.
    add(cells, form + ".xc", with("$T %x, $T $C"), uses.front());
    add(cells, form + ".sx", with("$T %old, $T %y"), uses.front());
  }
}

} // namespace

void addAtomicCells(CellList &cells) {
  const Op op = cells.op();
  const Type type = cells.type();
  if (op == Op::Fence ? type != kCarrierType : !ir::isAtomicType(type)) {
    return;
  }
  for (const Ordering ordering : ir::orderingsFor(op)) {
    const std::string name(ir::nameOf(ordering));
    if (op == Op::Fence) {
      cells.addTemplate(name, kFence, {{'M', name}});
    } else if (op == Op::AtomicLoad) {
      add(cells, name, "%r = load.atomic $T, ptr %cell " + name, returned());
      add(cells, name, "%r = load.atomic $T, ptr %cell " + name, unused());
    } else if (op == Op::AtomicStore) {
      add(cells, name + ".x", "store.atomic $T %x, ptr %cell " + name, unused());
      add(cells, name + ".c", "store.atomic $T $C, ptr %cell " + name, unused());
    } else if (op == Op::AtomicRmw) {
      addReadModifyWrites(cells, ordering);
    } else if (!type.isFloat()) {
      addExchanges(cells, ordering);
    }
  }
}

} // namespace lockstep::generators::conform
