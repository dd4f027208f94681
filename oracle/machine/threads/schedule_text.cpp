#include "oracle/machine/threads/schedule_text.h"

#include "oracle/case/case_file.h"
#include "oracle/case/entries.h"
#include "oracle/case/layout.h"
#include "oracle/case/outcome_text.h"
#include "oracle/machine/threads/decoder.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <vector>

namespace lockstep::oracle {
namespace {

/// More instructions than this between two accesses are cut short.
constexpr size_t kLongestStretch = 24;

struct Row {
  uint32_t thread = 0;
  std::string instruction;
  std::string effect;
};

class ScheduleTable {
public:
  ScheduleTable(const Module &module, const LoadedCode &code)
      : module_(module), layout_(memoryLayout(module)) {
    for (size_t number = 0; number < module.signatureCount(); ++number) {
      wrappers_.push_back(code.instructions(fmt::format("{}entry.{}", kHarnessPrefix, number)));
    }
  }

  void addInstructions(uint32_t thread, std::span<const uint64_t> addresses) {
    size_t shown = 0;
    for (const uint64_t address : addresses) {
      if (!isInWrapper(address) && ++shown <= kLongestStretch + 1) {
        rows_.push_back({thread, shown <= kLongestStretch ? disassemble(address).text : "..."});
      }
    }
  }

  void addEvent(const StoreBufferMachine::Event &event) {
    if (event.transition == nullptr) {
      const bool lands = !event.written.bytes.empty();
      rows_.push_back({event.thread, lands ? "(its store lands)" : "(part of the next read)",
                       lands ? describe("writes", event.written) : describe("reads", event.read)});
      return;
    }
    const std::span<const uint64_t> addresses = event.transition->instructions;
    std::string effect = describe("reads", event.read);
    const std::string write = describe(event.locked ? "writes" : "buffers", event.written);
    effect += effect.empty() || write.empty() ? write : ", " + write;
    rows_.push_back({event.thread, disassemble(addresses.front()).text, effect});
    addInstructions(event.thread, addresses.subspan(1));
  }

  std::string format(std::span<const Call> threads) const {
    std::vector<std::string> titles;
    std::vector<size_t> widths;
    for (const Call &thread : threads) {
      titles.push_back(formatCall(module_, thread));
      widths.push_back(titles.back().size());
    }
    for (const Row &row : rows_) {
      widths[row.thread] = std::max(widths[row.thread], row.instruction.size());
    }
    const auto line = [&](const auto &textOfColumn, std::string_view effect) {
      std::string text;
      for (uint32_t column = 0; column < widths.size(); ++column) {
        text += fmt::format("{:{}} | ", textOfColumn(column), widths[column]);
      }
      return llvm::StringRef(text.append(effect)).rtrim().str() + "\n";
    };
    std::string text = line([&](uint32_t column) { return titles[column]; }, "memory");
    for (const Row &row : rows_) {
      text += line([&](uint32_t column) { return column == row.thread ? row.instruction : ""; },
                   row.effect);
    }
    return text;
  }

private:
  bool isInWrapper(uint64_t address) const {
    return std::ranges::any_of(wrappers_, [&](std::span<const uint8_t> wrapper) {
      return address - reinterpret_cast<uint64_t>(wrapper.data()) < wrapper.size();
    });
  }

  std::string describe(std::string_view verb, const StoreBufferMachine::Piece &piece) const {
    if (piece.bytes.empty()) {
      return {};
    }
    const uint32_t position = piece.positions.front();
    const GlobalExtent &extent = *std::ranges::find_if(
        layout_, [&](const GlobalExtent &each) { return position - each.position < each.size; });
    const Address place{.global = extent.global, .offset = position - extent.position};
    std::string text = fmt::format("{} {} = 0x", verb, formatAddress(module_, place));
    for (const uint8_t byte : llvm::reverse(piece.bytes)) {
      text += fmt::format("{:02x}", byte);
    }
    return text;
  }

  const Module &module_;
  std::vector<GlobalExtent> layout_;
  std::vector<std::span<const uint8_t>> wrappers_;
  std::vector<Row> rows_;
};

} // namespace

std::string formatSchedule(const Module &module, const LoadedCode &code,
                           std::span<const Call> threads, StoreBufferMachine &machine,
                           std::span<const StateGraph::Move> moves) {
  ScheduleTable table(module, code);
  std::vector<bool> started(threads.size());
  StoreBufferMachine::State state = machine.first();
  const auto start = [&](uint32_t thread) {
    if (!started[thread]) {
      started[thread] = true;
      table.addInstructions(thread, machine.thread(thread).start().instructions);
    }
  };
  for (const StateGraph::Move move : moves) {
    const StoreBufferMachine::Event event = machine.apply(state, move);
    start(event.thread);
    table.addEvent(event);
  }
  for (uint32_t thread = 0; thread < threads.size(); ++thread) {
    start(thread);
  }
  return table.format(threads);
}

} // namespace lockstep::oracle
