#include "generators/flow/flow.h"

#include "generators/flow/cells.h"
#include "generators/flow/graph.h"

#include <array>
#include <utility>
#include <vector>

namespace lockstep::generators {
namespace {

constexpr unsigned kFunctions = 6;
constexpr uint32_t kMostBlocks = 7;
constexpr std::array kBackChances = {0U, 30U, 60U, 90U};
constexpr uint32_t kMostBlocksWithCells = 4;
constexpr std::array kBackChancesWithCells = {0U, 0U, 60U};

void writeFlow(CaseWriter &owner) {
  Kernel kernel(owner);
  const States states = States::draw(kernel.random);
  Graph graph(kernel, states,
              {.mostBlocks = kMostBlocks, .backChance = kernel.random.pick(kBackChances)});
  graph.write();
  graph.publishResults();
  kernel.scribe.finish();
}

/// A global, or arguments that point into one and so are the same in some calls.
std::vector<Cells::Object> shareGlobal(Kernel &kernel, Type element) {
  Random &random = kernel.random;
  const auto size = static_cast<uint16_t>(element.storeSize());
  const uint32_t count = random.pick({1U, 1U, 2U, 4U});
  const uint32_t arguments = random.below(3);
  const uint32_t places = arguments == 0 ? 1 : 3;
  const GlobalId global = kernel.scribe.writer.owner().addGlobal(element, count + places - 1, size);
  std::vector<Cells::Object> objects;
  while (objects.size() < arguments) {
    const Domain domain = Domain::pointerInto(global, places * size, size);
    objects.push_back({kernel.scribe.writer.addArgument(kPtr, domain), count});
  }
  if (objects.empty() || random.oneIn(3)) {
    objects.push_back({kernel.builder.address(global), count});
  }
  return objects;
}

void writeAliases(CaseWriter &owner) {
  Kernel kernel(owner);
  Random &random = kernel.random;
  const States states = States::draw(random);
  Graph graph(kernel, states, {2, kMostBlocksWithCells, random.pick(kBackChancesWithCells)});
  const Type element = random.oneIn(3) ? random.pick({kI8, kI16, kI32, kI64}) : states.type;
  Cells cells(kernel, graph, element, shareGlobal(kernel, element));
  graph.write([&] { cells.writeStatement(); });
  cells.readOut();
  graph.publishResults();
  kernel.scribe.finish();
}

Candidate makeCase(Random &random, const Profile &profile, void (*writeFunction)(CaseWriter &)) {
  CaseWriter owner(random, profile);
  for (unsigned count = 0; count < kFunctions; ++count) {
    writeFunction(owner);
  }
  return std::move(owner).finish();
}

} // namespace

Candidate makeFlowCase(Random &random, const Profile &profile) {
  return makeCase(random, profile, writeFlow);
}

Candidate makeAliasCase(Random &random, const Profile &profile) {
  return makeCase(random, profile, writeAliases);
}

} // namespace lockstep::generators
