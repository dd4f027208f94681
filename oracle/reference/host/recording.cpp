#include "oracle/reference/host/recording.h"

#include "oracle/reference/host/host.h"
#include "oracle/reference/host/printf.h"

#include <algorithm>
#include <cstdarg>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace lockstep::oracle {
namespace {

/// Well above what the reference allows, so only code that has already gone wrong is cut short.
constexpr size_t kMaxRecordedBytes = size_t{64} << 20U;
constexpr size_t kMaxHeapBytes = size_t{256} << 20U;
constexpr size_t kBlockOverhead = 64;
/// Not zero, so that a lost initialisation shows, and the same in every run.
constexpr int kFreshByte = 0xa5;

struct Recorder {
  Outcome *outcome = nullptr;
  size_t recordedBytes = 0;
  std::unordered_map<void *, size_t> blocks;
  size_t heapBytes = 0;

  bool admits(size_t size) {
    if (outcome == nullptr || size > kMaxRecordedBytes - recordedBytes) {
      return false;
    }
    recordedBytes += size;
    return true;
  }

  void print(std::string_view text) {
    if (admits(text.size())) {
      outcome->output += text;
    }
  }
};

thread_local Recorder recorder;

class VaListArguments final : public PrintfArguments {
public:
  explicit VaListArguments(va_list &list) : list_(list) {}

  std::optional<int32_t> nextInt() override { return va_arg(list_, int32_t); }
  std::optional<int64_t> nextLong() override { return va_arg(list_, int64_t); }
  std::optional<double> nextDouble() override { return va_arg(list_, double); }
  std::optional<std::string> nextString(size_t limit) override {
    const char *text = va_arg(list_, const char *);
    return std::string(text, strnlen(text, std::min(limit, kMaxRecordedBytes)));
  }

private:
  va_list &list_;
};

} // namespace

HostRecording::HostRecording(Outcome &outcome) {
  recorder.outcome = &outcome;
  recorder.recordedBytes = 0;
}

HostRecording::~HostRecording() {
  recorder.outcome = nullptr;
  while (!recorder.blocks.empty()) {
    recording::free(recorder.blocks.begin()->first);
  }
}

uint64_t recording::exit(uint32_t number, const uint8_t *snapshot, uint64_t size) {
  if (recorder.admits(sizeof(Exit<Bytes>)) && recorder.admits(size)) {
    Outcome &outcome = *recorder.outcome;
    outcome.exits.push_back({.number = number,
                             .snapshot = Bytes(snapshot, snapshot + size),
                             .outputSize = static_cast<uint32_t>(outcome.output.size())});
  }
  return number;
}

int recording::putchar(int character) {
  const auto byte = static_cast<char>(character);
  recorder.print({&byte, 1});
  return static_cast<unsigned char>(byte);
}

int recording::puts(const char *text) {
  recorder.print(text);
  recorder.print("\n");
  return 1;
}

int recording::printf(const char *format, ...) {
  va_list list;
  va_start(list, format);
  VaListArguments arguments(list);
  const auto text = formatPrintf(format, arguments, kMaxRecordedBytes);
  va_end(list);
  if (!text) {
    return -1;
  }
  recorder.print(*text);
  return static_cast<int>(text->size());
}

void *recording::malloc(size_t size) {
  if (size > kMaxHeapBytes || recorder.heapBytes + size > kMaxHeapBytes) {
    return nullptr;
  }
  void *block = std::malloc(size);
  if (block == nullptr) {
    return nullptr;
  }
  recorder.blocks.emplace(block, size + kBlockOverhead);
  recorder.heapBytes += size + kBlockOverhead;
  return std::memset(block, kFreshByte, size);
}

void *recording::calloc(size_t count, size_t size) {
  size_t total = 0;
  void *block = __builtin_mul_overflow(count, size, &total) ? nullptr : recording::malloc(total);
  return block == nullptr ? nullptr : std::memset(block, 0, total);
}

void recording::free(void *block) {
  if (const auto entry = recorder.blocks.extract(block)) {
    recorder.heapBytes -= entry.mapped();
    std::free(block);
  }
}

} // namespace lockstep::oracle
