#include "oracle/engines/command/command_artifact.h"

#include "backend/ir/try.h"
#include "oracle/case/entries.h"
#include "oracle/case/layout.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <utility>

namespace lockstep::oracle {
namespace {

using Step = std::expected<void, Failure>;

class CommandArtifact final : public Artifact {
public:
  CommandArtifact(std::shared_ptr<DriverProcess> driver, const Case &subject, Placement placement,
                  bool fellBack)
      : driver_(std::move(driver)), module_(subject.module), placement_(std::move(placement)),
        layout_(memoryLayout(module_)), fellBack_(fellBack) {}

  Step run(std::span<const Call> calls, const Sink &sink) override {
    LOCKSTEP_TRY(driver_->resume());
    addresses_ = {addressesAt(placement_.globals), addressesAt(placement_.functions)};
    std::erase_if(layout_, [&](const GlobalExtent &extent) {
      return addresses_.globals[extent.global.index] == 0;
    });
    const std::expected<bool, Failure> complete = converse(calls, sink);
    if (!complete.value_or(false)) {
      driver_->stop();
      return complete ? Step() : std::unexpected(complete.error());
    }
    const bool isLastOfBundle = driver_.use_count() == 1;
    return isLastOfBundle ? driver_->finish() : Step();
  }

  const Addresses &addresses() const override { return addresses_; }
  bool fellBack() const override { return fellBack_; }

private:
  std::vector<uint64_t> addressesAt(std::span<const uint32_t> positions) const {
    std::vector<uint64_t> addresses;
    for (const uint32_t position : positions) {
      addresses.push_back(driver_->addressAt(position));
    }
    return addresses;
  }

  uint32_t resultSize(const Call &call) const {
    return imageSize(resultTypes(module_, call.function));
  }

  std::string requestsFor(std::span<const Call> calls) const {
    std::string text = "forget\n";
    for (const GlobalExtent &extent : layout_) {
      text +=
          fmt::format("watch {:x} {:x}\n", addresses_.globals[extent.global.index], extent.size);
    }
    Input input;
    for (const Call &call : calls) {
      writeInput(call, input);
      for (const Relocation &pointer : input.pointers) {
        writeBits(input.bytes, pointer.position, kPtr.storeSize(), addresses_.of(pointer.target));
      }
      text += fmt::format("call {:x} {:x} {}\n",
                          driver_->addressAt(placement_.entries[call.function.index]),
                          resultSize(call), llvm::toHex(input.bytes, true));
    }
    return text;
  }

  /// Returns whether the sink took every outcome.
  std::expected<bool, Failure> converse(std::span<const Call> calls, const Sink &sink) {
    driver_->renewLimits();
    driver_->send(requestsFor(calls));
    const Bytes initial = LOCKSTEP_TRY(readInitialMemory());
    for (size_t index = 0; index < calls.size(); ++index) {
      driver_->renewLimits();
      Outcome outcome{.memory = initial};
      LOCKSTEP_TRY(readOutcome(resultSize(calls[index]), outcome));
      if (!sink(index, outcome)) {
        return false;
      }
    }
    return true;
  }

  std::expected<Bytes, Failure> readInitialMemory() {
    Bytes memory(memorySize(module_));
    for (const GlobalExtent &extent : layout_) {
      const DriverProcess::Reply reply = LOCKSTEP_TRY(driver_->nextReply());
      if (reply.word != "holds" || reply.bytes.size() != extent.size) {
        return std::unexpected(unreadable(reply.line));
      }
      std::ranges::copy(reply.bytes, memory.begin() + extent.position);
    }
    return memory;
  }

  Step readOutcome(uint32_t resultSize, Outcome &outcome) {
    while (true) {
      auto [line, word, number, bytes] = LOCKSTEP_TRY(driver_->nextReply());
      if (word == "done" && bytes.size() == resultSize) {
        outcome.results = std::move(bytes);
        return {};
      }
      if (word == "print") {
        outcome.output.append(bytes.begin(), bytes.end());
      } else if (word == "exit") {
        outcome.exits.push_back(
            {number, std::move(bytes), static_cast<uint32_t>(outcome.output.size())});
      } else if (word == "changed" && number < layout_.size() &&
                 bytes.size() == layout_[number].size) {
        std::ranges::copy(bytes, outcome.memory.begin() + layout_[number].position);
      } else {
        return std::unexpected(unreadable(line));
      }
    }
  }

  std::shared_ptr<DriverProcess> driver_;
  const Module &module_;
  Placement placement_;
  /// Of the globals that are watched: those that the compiler was not free to remove.
  std::vector<GlobalExtent> layout_;
  bool fellBack_;
  Addresses addresses_;
};

} // namespace

std::unique_ptr<Artifact> makeCommandArtifact(std::shared_ptr<DriverProcess> driver,
                                              const Case &subject, Placement placement,
                                              bool fellBack) {
  return std::make_unique<CommandArtifact>(std::move(driver), subject, std::move(placement),
                                           fellBack);
}

} // namespace lockstep::oracle
