#include "backend/ir/bits.h"
#include "backend/ir/packing.h"
#include "backend/ir/text/literal.h"
#include "backend/ir/text/printer.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

namespace lockstep::ir {
namespace {

using ByteView = std::span<const uint8_t>;

bool isZero(ByteView bytes) {
  return std::ranges::all_of(bytes, [](uint8_t byte) { return byte == 0; });
}

bool isText(ByteView bytes) {
  const ByteView letters = bytes.back() == 0 ? bytes.first(bytes.size() - 1) : bytes;
  return std::ranges::all_of(
      letters, [](uint8_t byte) { return byte == '\n' || (byte >= ' ' && byte <= '~'); });
}

/// Nothing if the bytes are no whole number of elements, or have bits set between them.
std::optional<std::string> formatAs(Type element, ByteView bytes) {
  const size_t stride = naturalAlignment(element);
  if (bytes.size() % stride != 0) {
    return std::nullopt;
  }
  const size_t count = bytes.size() / stride;
  const std::string array = fmt::format("[{} x {}]", count, toString(element));
  if (count != 1 && isZero(bytes)) {
    return array + " zeroinitializer";
  }
  if (count != 1 && element == kI8 && isText(bytes)) {
    return fmt::format("{} c{}", array, formatString(bytes));
  }
  std::vector<std::string> values;
  std::vector<uint8_t> written(stride);
  for (size_t start = 0; start < bytes.size(); start += stride) {
    const std::vector<Bits> lanes = unpackLanes(element, bytes.subspan(start));
    packLanes(element, lanes, written);
    if (!std::ranges::equal(written, bytes.subspan(start, stride))) {
      return std::nullopt;
    }
    values.push_back(formatConstant(element, lanes));
  }
  if (count == 1) {
    return fmt::format("{} {}", toString(element), values.front());
  }
  return fmt::format("{} [{}]", array, fmt::join(values, ", "));
}

std::string formatData(Type element, ByteView bytes) {
  const std::optional<std::string> typed = formatAs(element, bytes);
  return typed ? *typed : *formatAs(kI8, bytes);
}

} // namespace

std::string formatAddress(const Module &module, const Address &address) {
  const std::string &name =
      address.global ? module.global(address.global).name : module.function(address.function).name;
  const std::string symbol = "@" + formatName(name);
  return address.offset == 0 ? symbol : fmt::format("{}{:+}", symbol, address.offset);
}

std::string formatInitializer(const Module &module, const Global &global) {
  const ByteView bytes = global.bytes;
  if (global.relocations.empty()) {
    return formatData(global.element, bytes);
  }
  std::vector<std::string> pieces;
  size_t done = 0;
  const auto addDataUpTo = [&](size_t end) {
    if (end > done) {
      pieces.push_back(formatData(kI8, bytes.subspan(done, end - done)));
    }
  };
  for (const Relocation &relocation : global.relocations) {
    addDataUpTo(relocation.position);
    pieces.push_back("ptr " + formatAddress(module, relocation.target));
    done = relocation.position + kPtr.storeSize();
  }
  addDataUpTo(bytes.size());
  return pieces.size() == 1 ? pieces.front() : fmt::format("{{ {} }}", fmt::join(pieces, ", "));
}

} // namespace lockstep::ir
