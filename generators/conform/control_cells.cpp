#include "backend/ir/bits.h"
#include "backend/ir/text/literal.h"
#include "generators/conform/boundary_values.h"
#include "generators/conform/families.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace lockstep::generators::conform {
namespace {

// The volatile store keeps the branch from becoming a select.
constexpr std::string_view kDiamond = R"(
define $T @f($T %x, $T %y, i1 %condition, ptr %p, ptr %q) {
entry:
  store i1 %condition, ptr %p
  %loaded = load i1, ptr %q
  br.if i1 $G, label %yes, label %no
yes:
  store volatile i8 0, ptr %p
  br label %join
no:
  br label %join
join:
  %r = phi $T [%x, %yes], [$X, %no]
  ret $T %r
})";

// Phis that read each other, on a critical edge, with an old value used after the loop.
constexpr std::string_view kRotation = R"(
define $T @f($T %x, $T %y, i8 %count) {
entry:
  %rounds = and i8 %count, 7
  br label %loop
loop:
  %a = phi $T [%x, %entry], [%b, %loop]
  %b = phi $T [%y, %entry], [%c, %loop]
  %c = phi $T [$C, %entry], [%a, %loop]
  %i = phi i8 [0, %entry], [%next, %loop]
  %next = add i8 %i, 1
  %more = icmp ult i8 %i, %rounds
  br.if i1 %more, label %loop, label %done
done:
  store $T %b, ptr @out
  ret $T %a
})";

constexpr std::string_view kJumps = R"(
define $T @f($T %x, $T %y) {
entry:
  br label %late
early:
  %r = sub $T %sum, %y
  ret $T %r
late:
  %sum = add $T %x, %x
  br label %early
})";

constexpr std::string_view kSwitch = R"(
define i32 @f($T %x, ptr %p) {
entry:
  switch $T $X, label %other $L
other:
  ret i32 -1
$B})";

constexpr std::string_view kComputedJump = R"(
define $T @f($T %x, $T %y, i1 %condition) {
entry:
  %home = slot 8, align 8
  %chosen = select i1 %condition, ptr blockaddress(%yes), ptr blockaddress(%no)
  store volatile ptr %chosen, ptr %home
  %loaded = load volatile ptr, ptr %home
  indirectbr ptr $X, label %yes, label %no
yes:
  ret $T %x
no:
  ret $T %y
})";

constexpr std::string_view kUnreachable = R"(
define $T @f($T %x, $T %y) {
entry:
  %never = icmp eq $T %x, 12345
  br.if i1 %never, label %nowhere, label %done
nowhere:
  unreachable
done:
  ret $T %y
})";

void addSwitch(CellList &cells, const char *form, const std::vector<Bits> &cases,
               const char *selector = "%x") {
  std::vector<std::string> labels;
  std::string blocks;
  for (size_t index = 0; index < cases.size(); ++index) {
    labels.push_back(
        fmt::format("[{}, label %case{}]", ir::formatScalar(cells.type(), cases[index]), index));
    // A store of its own for every other block keeps the switch from becoming a table of results.
    blocks += fmt::format("case{}:\n{}  ret i32 {}\n", index,
                          index % 2 == 0 ? "  store volatile i8 0, ptr %p\n" : "", index * index);
  }
  cells.addTemplate(
      form, kSwitch,
      {{'X', selector}, {'L', fmt::format("{}", fmt::join(labels, ", "))}, {'B', blocks}});
}

void addSwitches(CellList &cells) {
  constexpr unsigned kDenseCases = 10;
  const Bits mask = ir::lowMask(cells.type().bits());
  std::vector<Bits> dense;
  // From -2, so that the table straddles the wrap-around.
  for (Bits offset = 0; offset < kDenseCases && offset < mask; ++offset) {
    dense.push_back((offset - 2) & mask);
  }
  std::vector<Bits> sparse = boundaryValues(cells.type());
  sparse.resize(sparse.size() * 2 / 3);
  addSwitch(cells, "dense", dense);
  addSwitch(cells, "sparse", sparse);
  addSwitch(cells, "c", dense, "-1");
}

void addBranches(CellList &cells) {
  switch (cells.op()) {
  case Op::Br:
    cells.addTemplate("x", kJumps);
    break;
  case Op::CondBr:
    for (const auto &[form, condition] :
         {std::pair{"x", "%condition"}, {"m", "%loaded"}, {"true", "true"}, {"false", "false"}}) {
      cells.addTemplate(form, kDiamond, {{'G', condition}, {'X', "%y"}});
    }
    break;
  case Op::IndirectBr:
    for (const auto &[form, address] :
         {std::pair{"x", "%chosen"}, {"m", "%loaded"}, {"c", "blockaddress(%no)"}}) {
      cells.addTemplate(form, kComputedJump, {{'X', address}});
    }
    break;
  default:
    cells.addTemplate("x", kUnreachable);
  }
}

} // namespace

void addControlCells(CellList &cells) {
  if (cells.op() == Op::Phi) {
    cells.addTemplate("xx", kDiamond, {{'G', "%condition"}, {'X', "%y"}});
    cells.addTemplate("xc", kDiamond, {{'G', "%condition"}, {'X', "$C"}});
    cells.addTemplate("rotation", kRotation);
  } else if (cells.op() == Op::Switch) {
    if (isScalarInteger(cells.type())) {
      addSwitches(cells);
    }
  } else if (cells.type() == kCarrierType) {
    addBranches(cells);
  }
}

} // namespace lockstep::generators::conform
