#include "oracle/engines/command/command_artifact.h"

#include "backend/ir/bits.h"
#include "backend/ir/try.h"
#include "oracle/case/entries.h"
#include "oracle/case/layout.h"
#include "oracle/case/target_images.h"
#include "oracle/formats/harness/junk.h"
#include "oracle/machine/threads/processor.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <utility>

namespace lockstep::oracle {
namespace {

using Step = std::expected<void, Failure>;

class CommandArtifact final : public Artifact {
public:
  CommandArtifact(Drivers drivers, const Case &subject, std::shared_ptr<const Case> moved,
                  Placement placement, std::set<FunctionId> fellBack, RaceLoader loader)
      : drivers_(std::move(drivers)), driver_(drivers_.front().get()), target_(driver_->target()),
        moved_(std::move(moved)), subject_(moved_ ? *moved_ : subject), module_(subject_.module),
        placement_(std::move(placement)), layout_(memoryLayout(module_)),
        fellBack_(std::move(fellBack)), loader_(std::move(loader)) {}

  std::vector<Venue> venues() const override {
    std::vector<Venue> venues;
    for (size_t index = 0; index < drivers_.size() && !target_.isHost(); ++index) {
      venues.push_back({&target_, moved_.get(), drivers_[index]->vscale()});
    }
    return venues;
  }

  void enter(size_t venue) override { driver_ = drivers_[venue].get(); }

  Step run(std::span<const Call> calls, const Sink &sink) override {
    LOCKSTEP_TRY(driver_->resume());
    addresses_ = {addressesAt(placement_.globals), addressesAt(placement_.functions),
                  static_cast<uint64_t>(ir::lowMask(target_.pointerSize * kBitsPerByte))};
    // A translation has symbols of its own after the case's.
    addresses_.globals.resize(module_.globalCount());
    addresses_.functions.resize(module_.functionCount());
    std::erase_if(layout_, [&](const GlobalExtent &extent) {
      return addresses_.globals[extent.global.index] == 0;
    });
    const std::expected<bool, Failure> complete = converse(calls, sink);
    if (!complete.value_or(false)) {
      driver_->stop();
      return complete ? Step() : std::unexpected(complete.error());
    }
    const bool isLastOfBundle = drivers_.front().use_count() == 1;
    return isLastOfBundle ? driver_->finish() : Step();
  }

  const Addresses &addresses() const override { return addresses_; }
  bool fellBackOn(FunctionId function) const override { return fellBack_.contains(function); }

  Result<RaceCode *> raceCode() override {
    if (!raceCode_ && loader_) {
      raceCode_ = LOCKSTEP_TRY(loader_(subject_, placement_));
    }
    return raceCode_.get();
  }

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
    for (const Call &given : calls) {
      const Call call = withoutJunk({given.function, given.arguments}, driver_->junkFree());
      writeInput(call, input);
      for (const Relocation &pointer : input.pointers) {
        writeBits(input.bytes, pointer.position, kPtr.storeSize(), addresses_.of(pointer.target));
      }
      reorderInput(input.bytes, call, target_);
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
      const std::vector<Type> results = resultTypes(module_, calls[index].function);
      reorderValues(outcome.results, results, target_);
      clearJunk(outcome.results, results, driver_->junkFree());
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

  Drivers drivers_;
  DriverProcess *driver_;
  const Target &target_;
  std::shared_ptr<const Case> moved_;
  const Case &subject_;
  const Module &module_;
  Placement placement_;
  /// Of the globals that are watched: those that the compiler was not free to remove.
  std::vector<GlobalExtent> layout_;
  std::set<FunctionId> fellBack_;
  Addresses addresses_;
  RaceLoader loader_;
  std::unique_ptr<RaceCode> raceCode_;
};

} // namespace

std::unique_ptr<Artifact> makeCommandArtifact(Drivers drivers, const Case &subject,
                                              std::shared_ptr<const Case> moved,
                                              Placement placement, std::set<FunctionId> fellBack,
                                              RaceLoader loader) {
  return std::make_unique<CommandArtifact>(std::move(drivers), subject, std::move(moved),
                                           std::move(placement), std::move(fellBack),
                                           std::move(loader));
}

} // namespace lockstep::oracle
