#include "backend/codegen/regalloc/parallel_move.h"
#include "backend/tests/support/toy_machine.h"

#include <gtest/gtest.h>

#include <numeric>
#include <vector>

namespace lockstep::codegen::toy {
namespace {

TEST(ParallelMove, ResolvesEveryAssignmentAmongThreeRegistersAndThreeSlots) {
  Program program;
  const std::vector places{Location::in(0),
                           Location::in(1),
                           Location::in(2),
                           Location::homeOf(program.fresh()),
                           Location::homeOf(program.fresh()),
                           Location::homeOf(program.fresh())};
  ParallelMove moves(program.function, {program.fresh(), program.fresh()});

  for (size_t assignment = 0; assignment < size_t{6} * 6 * 6 * 6 * 6 * 6; ++assignment) {
    std::vector<uint32_t> contents(kRegisterCount + program.function.vregs.size());
    std::iota(contents.begin(), contents.end(), 0);
    std::vector<Location> sources;
    for (size_t digits = assignment; const Location to : places) {
      sources.push_back(places[digits % places.size()]);
      moves.add(to, sources.back());
      digits /= places.size();
    }
    for (const Move &move : moves.resolve()) {
      ASSERT_TRUE(move.to.isRegister() || move.from.isRegister());
      contents[move.to.id] = contents[move.from.id];
    }
    for (size_t index = 0; index < places.size(); ++index) {
      ASSERT_EQ(contents[places[index].id], sources[index].id) << assignment;
    }
  }
}

} // namespace
} // namespace lockstep::codegen::toy
