// The half of ci/litmus-verdicts that explores: litmus_outcomes TARGET FILE.s
//
// Each line of input is the shape of one race in that file. The line of output for it has each
// outcome in hexadecimal, results and then memory, or `!` and why there is no full list.

#include "oracle/tests/support/assembled_threads.h"
#include "oracle/tests/support/scratch_folder.h"

#include <llvm/ADT/StringExtras.h>

#include <exception>
#include <iostream>

namespace lockstep::oracle {
namespace {

void printOutcomes(const AssembledThreads &program) {
  AssembledThreads::Shape shape;
  while (std::cin >> shape.name >> shape.threads >> shape.resultWords >> shape.memoryBytes) {
    const Exploration explored = program.explore(shape);
    if (explored.bad || !explored.incomplete.empty()) {
      std::cout << "! " << (explored.bad ? explored.bad->mishap : explored.incomplete) << '\n';
      continue;
    }
    for (const Outcome &outcome : explored.outcomes) {
      std::cout << llvm::toHex(outcome.results) << llvm::toHex(outcome.memory) << ' ';
    }
    std::cout << '\n';
  }
}

} // namespace
} // namespace lockstep::oracle

int main(int count, char **arguments) try {
  using namespace lockstep::oracle;
  if (count != 3 || findInstructionSet(arguments[1]) == nullptr) {
    std::cerr << "usage: litmus_outcomes aarch64|riscv64 FILE.s\n";
    return 2;
  }
  printOutcomes(AssembledThreads(arguments[1], contentsOf(arguments[2])));
  return 0;
} catch (const std::exception &error) {
  std::cerr << error.what();
  return 1;
}
