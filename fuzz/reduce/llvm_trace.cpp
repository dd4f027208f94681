#include "fuzz/reduce/llvm_trace.h"

#include "backend/ir/text/lexer.h"
#include "oracle/case/llvm_parts.h"
#include "oracle/case/outline.h"
#include "oracle/case/value_parser.h"

#include <algorithm>
#include <tuple>

namespace lockstep::fuzz {
namespace {

bool isSameLane(const oracle::Lane &one, const oracle::Lane &other) {
  return one.bits == other.bits && one.object == other.object && one.poison == other.poison;
}

std::optional<Parts> pointerNamed(const std::string &text, const Module &outline) {
  ir::Lexer lexer(text);
  const Result<Address> address =
      oracle::ValueParser(lexer, outline, oracle::ValueParser::Role::Argument).address();
  if (!address || !address->global || lexer.peek().kind != ir::Token::Kind::End) {
    return std::nullopt;
  }
  return Parts{{kPtr, {static_cast<uint64_t>(address->offset)}, address->global}};
}

llvm::Constant *laneConstant(llvm::IRBuilderBase &folder, llvm::Type *type,
                             const oracle::Datum &datum, unsigned lane) {
  if ((datum.poison >> lane & 1U) != 0) {
    return llvm::PoisonValue::get(type);
  }
  const Bits bits = datum.lanes[lane];
  const llvm::APInt number(datum.type.bits(),
                           {static_cast<uint64_t>(bits), static_cast<uint64_t>(bits >> 64U)});
  return llvm::cast<llvm::Constant>(folder.CreateBitOrPointerCast(folder.getInt(number), type));
}

} // namespace

LlvmTrace::LlvmTrace(const oracle::Case &subject, std::span<const oracle::Call> calls,
                     const oracle::ReferenceLimits &limits)
    : outline_(subject.module) {
  const oracle::LlvmObserver note = [&](const oracle::Observed &observed) {
    const auto [entry, isFirst] = seen_.try_emplace(&observed.value);
    Seen &seen = entry->second;
    if (isFirst) {
      seen.lanes.assign(observed.lanes.begin(), observed.lanes.end());
      seen.text = observed.value.getType()->isPointerTy() ? observed.text() : "";
    }
    seen.varies = seen.varies || !std::ranges::equal(seen.lanes, observed.lanes, isSameLane);
  };
  oracle::Reference reference(subject, limits);
  for (const oracle::Call &call : calls) {
    // What ran before a rejection has still run.
    std::ignore = reference.run(call, note);
  }
}

std::optional<Parts> LlvmTrace::first(const llvm::Value &value) const {
  if (!oracle::hasParts(value.getType()) || value.getType()->isScalableTy()) {
    return std::nullopt;
  }
  const Seen seen = seen_.lookup(&value);
  if (value.getType()->isPointerTy() && !seen.lanes.empty() && seen.lanes.front().object != 0) {
    return pointerNamed(seen.text, outline_);
  }
  Parts parts;
  size_t next = 0;
  for (const Type type : oracle::partsOf(value.getType())) {
    oracle::Datum &datum = parts.emplace_back(type);
    for (unsigned index = 0; index < type.lanes(); ++index, ++next) {
      const oracle::Lane lane = next < seen.lanes.size() ? seen.lanes[next] : oracle::Lane();
      if (lane.object != 0) {
        return std::nullopt;
      }
      datum.lanes.push_back(lane.poison ? 0 : lane.bits);
      datum.poison |= uint64_t{lane.poison} << index;
    }
  }
  return parts;
}

llvm::Constant *constantFrom(const Parts &parts, llvm::Type *type, const Module &outline,
                             llvm::Module &module) {
  // It has nowhere to insert, and needs nowhere: all that it is given is constant.
  llvm::IRBuilder<> folder(module.getContext());
  auto next = parts.begin();
  return llvm::cast<llvm::Constant>(oracle::joinParts(folder, type, [&](llvm::Type *part) {
    const oracle::Datum &datum = *next++;
    if (datum.address()) {
      llvm::Value *base = module.getNamedValue(datum.base ? outline.global(datum.base).name
                                                          : outline.function(datum.function).name);
      return folder.CreatePointerBitCastOrAddrSpaceCast(
          folder.CreatePtrAdd(base, folder.getInt64(static_cast<uint64_t>(datum.lanes.front()))),
          part);
    }
    if (!part->isVectorTy()) {
      return static_cast<llvm::Value *>(laneConstant(folder, part, datum, 0));
    }
    unsigned lane = 0;
    return oracle::joinMembers(folder, part, [&](llvm::Type *element) {
      return laneConstant(folder, element, datum, lane++);
    });
  }));
}

} // namespace lockstep::fuzz
