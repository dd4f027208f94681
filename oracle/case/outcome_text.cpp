#include "oracle/case/outcome_text.h"

#include "backend/ir/bits.h"
#include "backend/ir/body.h"
#include "backend/ir/text/literal.h"
#include "oracle/case/field.h"
#include "oracle/case/layout.h"
#include "oracle/case/stubs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <iterator>

namespace lockstep::oracle {
namespace {

constexpr uint32_t kPieceSize = sizeof(uint64_t);
/// From this many equal neighbours on, a list says `COUNT x VALUE`.
constexpr size_t kShortestRepeat = 4;

std::string formatField(const Module &module, const Field &field) {
  if (field.anyNan) {
    return "nan";
  }
  if (field.pointer) {
    return formatAddress(module, *field.pointer);
  }
  if (field.compared == 0) {
    return "any";
  }
  if (field.compared == ir::lowMask(field.type.bits())) {
    return ir::formatScalar(field.type, field.bits);
  }
  return fmt::format("{:#x} mask {:#x}", field.bits, field.compared);
}

std::vector<std::string> formatEach(const Module &module, std::span<const Field> fields) {
  std::vector<std::string> texts;
  for (const Field &field : fields) {
    texts.push_back(formatField(module, field));
  }
  return texts;
}

std::string formatList(const std::vector<std::string> &texts) {
  std::vector<std::string> items;
  for (auto first = texts.begin(); first != texts.end();) {
    const auto differs = [&](const std::string &text) { return text != *first; };
    const auto last = std::find_if(first, texts.end(), differs);
    if (const auto count = static_cast<size_t>(last - first); count >= kShortestRepeat) {
      items.push_back(fmt::format("{} x {}", count, *first));
    } else {
      items.insert(items.end(), first, last);
    }
    first = last;
  }
  return fmt::format("[{}]", fmt::join(items, ", "));
}

/// Neighbouring fields of one type: `7`, `i16 7` or `f32 [nan, 1.0]`.
std::string formatPiece(const Module &module, std::span<const Field> fields, Type implied) {
  const std::vector<std::string> texts = formatEach(module, fields);
  const std::string values = texts.size() == 1 ? texts.front() : formatList(texts);
  const Type type = fields.front().type;
  return type == implied ? values : fmt::format("{} {}", toString(type), values);
}

/// An image whose types are unknown, eight bytes at a time.
std::string formatWords(const Module &module, const Pattern &image, uint32_t start = 0) {
  std::vector<std::string> words;
  for (uint32_t position = start; position < image.bytes.size(); position += kPieceSize) {
    const auto nan = std::ranges::lower_bound(image.nans, position, {}, &AnyNan::position);
    const bool holdsNan = nan != image.nans.end() && nan->position < position + kPieceSize;
    const Type type = holdsNan ? nan->type : kI64;
    words.push_back(
        formatPiece(module, fieldsOf(image, position, position + kPieceSize, type), kI64));
  }
  return fmt::format("({})", fmt::join(words, ", "));
}

/// The start of an image as a list of values of these types, if they can say all that it does.
std::optional<std::string> formatValues(const Module &module, std::span<const Type> types,
                                        const Pattern &image) {
  if (image.bytes.size() < imageSize(types)) {
    return std::nullopt;
  }
  std::vector<std::string> values;
  Pattern restated;
  for (const Type type : types) {
    std::vector<Field> lanes;
    for (uint32_t lane = 0; lane < type.lanes(); ++lane) {
      const uint32_t size = ir::unpackedLaneSize(type);
      const auto position = static_cast<uint32_t>(restated.bytes.size()) + lane * size;
      lanes.push_back(fieldAt(image, position, type.element(), position + size));
      if (lanes.back().type != type.element()) {
        return std::nullopt;
      }
    }
    appendValue(restated, lanes);
    const std::vector<std::string> texts = formatEach(module, lanes);
    values.push_back(type.isVector() ? fmt::format("<{}>", fmt::join(texts, ", ")) : texts.front());
  }
  // Wrong code may have written to the padding.
  const auto isStated = [](uint8_t stated, uint8_t own) { return stated == own || stated == 0; };
  const bool saysAll =
      std::equal(restated.compared.begin(), restated.compared.end(), image.compared.begin(),
                 isStated) &&
      std::equal(restated.bytes.begin(), restated.bytes.end(), image.bytes.begin());
  return saysAll ? std::optional(llvm::join(values, ", ")) : std::nullopt;
}

/// `call @use(5) seeing (7)`, if the exit is the call of a stub.
std::optional<std::string> formatStubCall(const Module &module, const Exit<Pattern> &exit) {
  const FunctionId stub{exit.number - kFirstStubExit};
  if (stub.index >= module.functionCount() || module.isDefined(stub) ||
      !mayBeStub(module.function(stub).name)) {
    return std::nullopt;
  }
  std::vector<Type> types;
  for (const Param &param : module.signature(stub).params) {
    types.push_back(param.type);
  }
  const std::optional<std::string> arguments = formatValues(module, types, exit.snapshot);
  if (!arguments) {
    return std::nullopt;
  }
  const uint32_t size = imageSize(types);
  const bool sawMemory = exit.snapshot.bytes.size() > size;
  return fmt::format("call {}({}){}", formatAddress(module, {.function = stub}), *arguments,
                     sawMemory ? " seeing " + formatWords(module, exit.snapshot, size) : "");
}

void appendMemoryClauses(const Module &module, const GlobalExtent &extent,
                         std::span<const Field> fields, std::vector<std::string> &clauses) {
  const Type implied = fieldTypeOf(module.global(extent.global));
  while (!fields.empty()) {
    size_t count = 1;
    while (count < fields.size() && fields[count].type == fields[0].type &&
           fields[count].position == fields[count - 1].end()) {
      ++count;
    }
    const Address place{.global = extent.global, .offset = fields[0].position - extent.position};
    clauses.push_back(fmt::format("{} = {}", formatAddress(module, place),
                                  formatPiece(module, fields.first(count), implied)));
    fields = fields.subspan(count);
  }
}

/// Output and exits, in the order in which they happen.
void appendEvents(const Module &module, const Expectation &expectation,
                  std::vector<std::string> &clauses) {
  const std::string_view output = expectation.output ? *expectation.output : std::string_view{};
  size_t printed = 0;
  const auto printUpTo = [&](size_t size) {
    size = std::min(size, output.size());
    if (size > printed) {
      clauses.push_back(formatOutput(output.substr(printed, size - printed)));
      printed = size;
    }
  };
  if (expectation.exits) {
    for (const Exit<Pattern> &exit : *expectation.exits) {
      printUpTo(exit.outputSize);
      clauses.push_back(formatExit(module, exit));
    }
  }
  printUpTo(output.size());
}

} // namespace

std::string formatAddress(const Module &module, const Address &address) {
  const std::string name = ir::formatName(address.global ? module.global(address.global).name
                                                         : module.function(address.function).name);
  return address.offset == 0 ? "@" + name : fmt::format("@{}+{}", name, address.offset);
}

std::string formatResults(const Module &module, std::span<const Type> types,
                          const Pattern &results) {
  const std::optional<std::string> list = formatValues(module, types, results);
  if (!list || results.bytes.size() != imageSize(types)) {
    return formatWords(module, results);
  }
  return types.size() > 1 ? "{" + *list + "}" : *list;
}

std::vector<std::string> formatMemory(const Module &module, const Pattern &memory,
                                      const Pattern &baseline) {
  std::vector<std::string> clauses;
  for (const GlobalExtent &extent : memoryLayout(module)) {
    Type type = fieldTypeOf(module.global(extent.global));
    if (const uint32_t stride = ir::naturalAlignment(type) * kBitsPerByte; type.bits() != stride) {
      type = Type::integer(stride);
    }
    std::vector<Field> fields =
        fieldsOf(memory, extent.position, extent.position + extent.size, type);
    std::erase_if(fields, [&](const Field &field) {
      return field == fieldAt(baseline, field.position, field.type, field.end());
    });
    appendMemoryClauses(module, extent, fields, clauses);
  }
  return clauses;
}

std::string formatOutput(std::string_view output) {
  const llvm::ArrayRef<uint8_t> bytes = llvm::arrayRefFromStringRef(output);
  return "output " + ir::formatString({bytes.data(), bytes.size()});
}

std::string formatExit(const Module &module, const Exit<Pattern> &exit) {
  if (std::optional<std::string> call = formatStubCall(module, exit)) {
    return *std::move(call);
  }
  return fmt::format("exit {} {}", exit.number, formatWords(module, exit.snapshot));
}

std::string formatExpectation(const Module &module, std::span<const Type> resultTypes,
                              const Expectation &expectation) {
  const bool whole = expectation.memory && expectation.output && expectation.exits;
  const bool statesResults = expectation.results && !resultTypes.empty();
  std::vector<std::string> clauses;
  if (statesResults) {
    clauses.push_back("== " + formatResults(module, resultTypes, *expectation.results));
  }
  if (expectation.memory) {
    const Pattern baseline = whole ? initialMemory(module) : blankPattern(memorySize(module));
    std::ranges::move(formatMemory(module, *expectation.memory, baseline),
                      std::back_inserter(clauses));
  }
  appendEvents(module, expectation, clauses);
  if (!whole && expectation.output && expectation.output->empty()) {
    clauses.push_back(formatOutput(""));
  }
  if (!whole && expectation.exits && expectation.exits->empty()) {
    clauses.emplace_back("no exit");
  }
  if (whole && !(statesResults && hasOnlyResults(module))) {
    clauses.emplace_back("nothing else");
  }
  return llvm::join(clauses, ", ");
}

Type fieldTypeOf(const Global &global) {
  const Type lane = global.element.element();
  const bool packedOddly =
      global.element.isVector() && lane.bits() != ir::naturalAlignment(lane) * kBitsPerByte;
  return packedOddly ? kI8 : lane;
}

bool hasOnlyResults(const Module &module) {
  for (const FunctionId function : ir::functionsOf(module)) {
    if (!module.isDefined(function)) {
      return false;
    }
  }
  return memorySize(module) == 0;
}

} // namespace lockstep::oracle
