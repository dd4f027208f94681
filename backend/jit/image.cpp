#include "backend/jit/image.h"

#include <chrono>
#include <utility>

namespace lockstep {

jit::OwnPages::~OwnPages() {
  const auto lock = lockProcess();
  debuggerEntry.reset();
  table.reset();
}

Code::Code(std::unique_ptr<Image> image) : image_(std::move(image)) {}
Code::Code(Code &&other) noexcept = default;
Code &Code::operator=(Code &&other) noexcept = default;
Code::~Code() = default;

void *Code::address(std::string_view name) const { return image_->symbols.find(name).data(); }

std::span<const uint8_t> Code::instructions(std::string_view name) const {
  return image_->symbols.find(name);
}

std::span<const StageTime> Code::stageTimes() const {
  const auto lock = jit::lockProcess();
  auto &times = image_->stageTimes;
  if (!times) {
    times = std::make_unique<std::array<StageTime, driver::kStageNames.size()>>();
    for (size_t stage = 0; stage < times->size(); ++stage) {
      (*times)[stage] = {driver::kStageNames[stage],
                         duration_cast<std::chrono::nanoseconds>(image_->durations[stage])};
    }
  }
  return *times;
}

} // namespace lockstep
