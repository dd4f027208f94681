#include "oracle/machine/threads/schedule_text.h"

#include "oracle/case/case_file.h"
#include "oracle/case/layout.h"
#include "oracle/case/outcome_text.h"
#include "oracle/machine/threads/columns.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <vector>

namespace lockstep::oracle {
namespace {

/// More instructions than this between two accesses are cut short.
constexpr size_t kLongestStretch = 40;

class Listing {
public:
  Listing(std::string title, uint64_t function) : lines_{std::move(title)}, function_(function) {}

  Column write(const RecordedRun::Path &path) && {
    add(path.start->instructions, "");
    std::string marks;
    for (const RecordedRun::Access &access : path.accesses) {
      marks += access.turn ? fmt::format(" ({})", *access.turn)
                           : (access.taken->failed ? " (fails)" : " (pending)");
      if (!access.taken->instructions.empty()) {
        add(access.taken->instructions, " " + std::exchange(marks, ""));
      }
    }
    return std::move(lines_);
  }

private:
  void add(std::span<const RunInstruction> steps, std::string marks) {
    size_t shown = 0;
    for (const RunInstruction &step : steps) {
      if (isInFunction(*step.instruction) && ++shown <= kLongestStretch + 1) {
        lines_.push_back(shown <= kLongestStretch ? step.instruction->text + marks : "...");
      }
      marks.clear();
    }
  }

  /// The wrapper calls the function, which returns to the instruction after that call.
  bool isInFunction(const MachineInstruction &instruction) {
    if (!isInside_ && instruction.address != function_) {
      afterCall_ = instruction.address + instruction.size;
      return false;
    }
    isInside_ = instruction.address != afterCall_;
    return isInside_;
  }

  Column lines_;
  uint64_t function_;
  uint64_t afterCall_ = 0;
  bool isInside_ = false;
};

std::string describeBytes(const Module &module, std::string_view verb, uint32_t position,
                          const AccessBytes &bytes) {
  const std::vector<GlobalExtent> layout = memoryLayout(module);
  const GlobalExtent &extent = *std::ranges::find_if(
      layout, [&](const GlobalExtent &each) { return position - each.position < each.size; });
  const Address place{.global = extent.global, .offset = position - extent.position};
  return fmt::format("{} {} = 0x{:02x}", verb, formatAddress(module, place),
                     fmt::join(llvm::reverse(bytes), ""));
}

std::string describeEffect(const Module &module, const RecordedRun::Path &path, size_t index) {
  const RecordedRun::Access &access = path.accesses[index];
  const uint32_t position = access.stop->positions.front();
  std::vector<std::string> parts;
  if (access.stop->reads) {
    parts.push_back(describeBytes(module, "reads", position, access.taken->read));
  }
  if (access.stop->writes) {
    parts.push_back(describeBytes(module, "writes", position, access.taken->written));
  }
  std::vector<uint32_t> overtaken;
  for (const RecordedRun::Access &earlier : std::span(path.accesses).first(index)) {
    if (earlier.turn > access.turn) {
      overtaken.push_back(*earlier.turn);
    }
  }
  if (!overtaken.empty()) {
    parts.push_back(fmt::format("ahead of ({})", fmt::join(overtaken, ") and (")));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

} // namespace

std::string formatSchedule(const Module &module, const RaceCode &code,
                           std::span<const Call> threads, const RecordedRun &run) {
  std::vector<Column> listings;
  std::vector<Column> order(3, Column(run.turns));
  for (const auto [thread, path] : llvm::zip(threads, run.threads)) {
    const std::string title = formatCall(module, thread);
    listings.push_back(
        Listing(title, code.addresses().functions[thread.function.index]).write(path));
    for (const auto [index, access] : llvm::enumerate(path.accesses)) {
      if (access.turn) {
        const uint32_t row = *access.turn - 1;
        order[0][row] = fmt::format("({}) {}", *access.turn, title);
        order[1][row] = access.stop->instruction->text;
        order[2][row] = describeEffect(module, path, index);
      }
    }
  }
  return fmt::format("{}\nOn {} the accesses may take effect in this order:\n{}",
                     formatColumns(listings), code.rules().name, formatColumns(order));
}

} // namespace lockstep::oracle
