#include "oracle/case/run_line.h"

#include "backend/ir/bits.h"
#include "backend/ir/text/literal.h"
#include "backend/ir/try.h"
#include "oracle/case/field.h"
#include "oracle/case/layout.h"
#include "oracle/case/outcome_text.h"
#include "oracle/case/value_parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

namespace lockstep::oracle {
namespace {

using ir::Token;

/// Far above any guard's, yet a repeat count cannot exhaust memory.
constexpr uint32_t kMaxSnapshotSize = 1U << 16U;

Result<Datum> parseArgument(ir::Lexer &lexer, const Module &module, Type type) {
  const Token start = lexer.peek();
  ValueParser values(lexer, module, ValueParser::Role::Argument);
  const std::vector<Field> lanes = LOCKSTEP_TRY(values.value(type));
  const std::optional<Address> &pointer = lanes.front().pointer;
  if (pointer && pointer->function && pointer->offset != 0) {
    return failAt(start, "a pointer to a function has no offset");
  }
  if (pointer) {
    return Datum{.type = type,
                 .lanes = {static_cast<uint64_t>(pointer->offset)},
                 .base = pointer->global,
                 .function = pointer->function};
  }
  Datum datum{.type = type};
  for (const Field &lane : lanes) {
    datum.poison |= uint64_t{lane.poison} << datum.lanes.size();
    datum.lanes.push_back(lane.bits);
  }
  return datum;
}

class ExpectationParser {
public:
  ExpectationParser(ir::Lexer &lexer, const Module &module, std::span<const Type> resultTypes)
      : lexer_(lexer), module_(module), resultTypes_(resultTypes),
        values_(lexer, module, ValueParser::Role::Expected) {}

  Result<Expectation> parse() {
    bool whole = false;
    const bool statesResults = lexer_.accept("==");
    if (statesResults) {
      stated_.results = LOCKSTEP_TRY(results());
    }
    for (bool first = !statesResults; !whole && (lexer_.accept(",") || first); first = false) {
      whole = lexer_.accept("nothing");
      LOCKSTEP_TRY(whole ? lexer_.expect("else") : clause());
    }
    if (lexer_.peek().kind != Token::Kind::End) {
      return lexer_.expected(whole ? "the end of the line" : "',' or the end of the line");
    }
    if (whole || (statesResults && hasOnlyResults(module_))) {
      fillInTheRest();
    }
    return std::move(stated_);
  }

private:
  Result<Pattern> results() {
    if (resultTypes_.empty()) {
      return failAt(lexer_.peek(), "the call has no result");
    }
    if (const Token start = lexer_.peek(); lexer_.at("(")) {
      Pattern image = LOCKSTEP_TRY(words());
      if (image.bytes.size() != imageSize(resultTypes_)) {
        return failAt(start, fmt::format("the results take {} bytes, not {}",
                                         imageSize(resultTypes_), image.bytes.size()));
      }
      return image;
    }
    const bool braced = resultTypes_.size() > 1;
    Pattern image;
    for (const Type type : resultTypes_) {
      if (braced) {
        LOCKSTEP_TRY(lexer_.expect(image.bytes.empty() ? "{" : ","));
      }
      appendValue(image, LOCKSTEP_TRY(values_.value(type)));
    }
    if (braced) {
      LOCKSTEP_TRY(lexer_.expect("}"));
    }
    return image;
  }

  Result<Pattern> words(Pattern image = {}) {
    LOCKSTEP_TRY(lexer_.expect("("));
    for (bool first = true; !lexer_.accept(")"); first = false) {
      if (!first && !lexer_.accept(",")) {
        return lexer_.expected("',' or ')'");
      }
      const auto room = static_cast<uint32_t>(kMaxSnapshotSize - image.bytes.size());
      appendValue(image, LOCKSTEP_TRY(values_.piece(kI64, room)));
    }
    return image;
  }

  Result<void> clause() {
    if (lexer_.peek().kind == Token::Kind::Symbol) {
      return memory();
    }
    if (lexer_.accept("output")) {
      if (lexer_.peek().kind != Token::Kind::String) {
        return lexer_.expected("a string");
      }
      stated_.output = std::move(stated_.output).value_or("") + lexer_.take().text;
      return {};
    }
    if (lexer_.accept("exit")) {
      Exit<Pattern> exit{.number = LOCKSTEP_TRY(values_.count("an exit number"))};
      exit.snapshot = LOCKSTEP_TRY(words());
      addExit(std::move(exit));
      return {};
    }
    if (lexer_.accept("call")) {
      addExit(LOCKSTEP_TRY(stubCall()));
      return {};
    }
    if (lexer_.accept("no")) {
      exits();
      return lexer_.expect("exit");
    }
    return lexer_.expected("'== RESULT', '@global = VALUE', 'output', 'exit' or 'nothing else'");
  }

  /// `@use(5, @g) seeing (7)`.
  Result<Exit<Pattern>> stubCall() {
    const Token start = lexer_.peek();
    const FunctionId stub = LOCKSTEP_TRY(values_.address()).function;
    if (!stub || module_.isDefined(stub)) {
      return failAt(start, "only calls of a function that is declared are part of the outcome");
    }
    Exit<Pattern> exit{.number = kFirstStubExit + stub.index};
    LOCKSTEP_TRY(lexer_.expect("("));
    for (const Param &param : module_.signature(stub).params) {
      if (!exit.snapshot.bytes.empty()) {
        LOCKSTEP_TRY(lexer_.expect(","));
      }
      appendValue(exit.snapshot, LOCKSTEP_TRY(values_.value(param.type)));
    }
    LOCKSTEP_TRY(lexer_.expect(")"));
    if (lexer_.accept("seeing")) {
      exit.snapshot = LOCKSTEP_TRY(words(std::move(exit.snapshot)));
    }
    return exit;
  }

  void addExit(Exit<Pattern> exit) {
    exit.outputSize = stated_.output ? static_cast<uint32_t>(stated_.output->size()) : 0;
    exits().push_back(std::move(exit));
  }

  Result<void> memory() {
    const Token start = lexer_.peek();
    const Address place = LOCKSTEP_TRY(values_.address());
    const std::vector<GlobalExtent> layout = memoryLayout(module_);
    const auto extent = std::ranges::find(layout, place.global, &GlobalExtent::global);
    const std::string name = formatAddress(module_, place);
    if (extent == layout.end()) {
      return failAt(start, fmt::format("{} is not a global that a call can change", name));
    }
    if (place.offset < 0 || place.offset >= extent->size) {
      return failAt(start,
                    fmt::format("{} lies outside the global's {} bytes", name, extent->size));
    }
    LOCKSTEP_TRY(lexer_.expect("="));
    const auto offset = static_cast<uint32_t>(place.offset);
    const Type implied = fieldTypeOf(module_.global(place.global));
    uint32_t position = extent->position + offset;
    startMemory();
    for (Field field : LOCKSTEP_TRY(values_.piece(implied, extent->size - offset))) {
      field.position = position;
      position += ir::naturalAlignment(field.type);
      if (mentionsAny(field.position, field.end())) {
        return failAt(start, fmt::format("bytes at {} are stated twice", name));
      }
      std::fill(mentioned_.begin() + field.position, mentioned_.begin() + field.end(), true);
      putField(*stated_.memory, field);
    }
    return {};
  }

  void fillInTheRest() {
    if (resultTypes_.empty()) {
      stated_.results.emplace();
    }
    stated_.output = std::move(stated_.output).value_or("");
    exits();
    startMemory();
    Pattern &memory = *stated_.memory;
    const Pattern initial = initialMemory(module_);
    for (size_t position = 0; position < mentioned_.size(); ++position) {
      if (!mentioned_[position]) {
        memory.bytes[position] = initial.bytes[position];
        memory.compared[position] = initial.compared[position];
      }
    }
    for (const Relocation &pointer : initial.pointers) {
      if (!mentionsAny(pointer.position, pointer.position + kPtr.storeSize())) {
        putField(memory, {.position = pointer.position, .type = kPtr, .pointer = pointer.target});
      }
    }
  }

  void startMemory() {
    if (!stated_.memory) {
      stated_.memory = blankPattern(memorySize(module_));
      mentioned_.resize(stated_.memory->bytes.size());
    }
  }

  bool mentionsAny(uint32_t begin, uint32_t end) const {
    return std::any_of(mentioned_.begin() + begin, mentioned_.begin() + end, std::identity{});
  }

  std::vector<Exit<Pattern>> &exits() {
    return stated_.exits ? *stated_.exits : stated_.exits.emplace();
  }

  ir::Lexer &lexer_;
  const Module &module_;
  std::span<const Type> resultTypes_;
  ValueParser values_;
  Expectation stated_;
  /// For each byte of memory, whether a clause has given it, if only as `any`.
  std::vector<bool> mentioned_;
};

} // namespace

Result<FunctionId> parseFunctionName(ir::Lexer &lexer, const Module &module) {
  if (lexer.peek().kind != Token::Kind::Symbol) {
    return lexer.expected("a function, such as @main");
  }
  const Token name = lexer.take();
  const FunctionId function = module.findFunction(name.text);
  if (!function || !module.isDefined(function)) {
    return failAt(name, fmt::format("no function @{} is defined", ir::formatName(name.text)));
  }
  return function;
}

Result<Call> parseCall(ir::Lexer &lexer, const Module &module) {
  Call call{.line = lexer.peek().line};
  call.function = LOCKSTEP_TRY(parseFunctionName(lexer, module));
  const std::vector<Param> &params = module.signature(call.function).params;
  const auto wrongCount = [&] {
    return failAt(lexer.peek(), fmt::format("{} takes {} argument{}",
                                            formatAddress(module, {.function = call.function}),
                                            params.size(), params.size() == 1 ? "" : "s"));
  };
  LOCKSTEP_TRY(lexer.expect("("));
  for (const Param &param : params) {
    if (lexer.at(")")) {
      return wrongCount();
    }
    if (!call.arguments.empty()) {
      LOCKSTEP_TRY(lexer.expect(","));
    }
    call.arguments.push_back(LOCKSTEP_TRY(parseArgument(lexer, module, param.type)));
  }
  if (lexer.at(",") || (params.empty() && lexer.peek().kind == Token::Kind::Word)) {
    return wrongCount();
  }
  LOCKSTEP_TRY(lexer.expect(")"));
  return call;
}

Result<std::optional<Expectation>> parseExpectation(ir::Lexer &lexer, const Module &module,
                                                    std::span<const Type> resultTypes) {
  if (lexer.peek().kind == Token::Kind::End) {
    return std::nullopt;
  }
  return LOCKSTEP_TRY(ExpectationParser(lexer, module, resultTypes).parse());
}

} // namespace lockstep::oracle
