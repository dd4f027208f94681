#include "backend/ir/text/parse_basics.h"
#include "backend/ir/text/parse_body.h"
#include "backend/ir/text/parse_initializer.h"
#include "backend/ir/text/syntax.h"
#include "backend/ir/try.h"
#include "backend/ir/verifier.h"

#include <fmt/format.h>

#include <utility>
#include <vector>

namespace lockstep {
namespace ir {
namespace {

/// Reads every symbol first and the bodies after, as a body may use what is defined further on.
class ModuleParser {
public:
  explicit ModuleParser(std::string_view text) : lexer_(text) {}

  Result<Module> parse() {
    while (lexer_.peek().kind != Token::Kind::End) {
      LOCKSTEP_TRY(parseTopLevel());
    }
    LOCKSTEP_TRY(resolveRelocations());
    for (PendingBody &body : bodies_) {
      LOCKSTEP_TRY(parseBody(body.start, module_, body.function, body.parameterNames, symbols_));
    }
    LOCKSTEP_TRY(verify(module_));
    return std::move(module_);
  }

private:
  struct PendingBody {
    FunctionId function;
    std::vector<Token> parameterNames;
    Lexer start;
  };

  Result<void> parseTopLevel() {
    if (lexer_.peek().kind == Token::Kind::Symbol) {
      return parseGlobal();
    }
    if (lexer_.accept("declare")) {
      const bool isData = lexer_.at("global") || lexer_.at("constant");
      return isData ? parseDeclaredGlobal() : parseFunction(/*defined=*/false);
    }
    if (lexer_.accept("define")) {
      return parseFunction(/*defined=*/true);
    }
    if (!lexer_.at("pinned")) {
      return lexer_.expected("'define', 'declare' or a global");
    }
    const Token start = lexer_.take();
    module_.setPinnedRegisters(LOCKSTEP_TRY(parseCount(lexer_)));
    if (module_.pinnedRegisters() > kMaxPinnedRegisters) {
      return failAt(start, fmt::format("a module pins at most {} registers", kMaxPinnedRegisters));
    }
    return {};
  }

  template <typename Symbol> void parseVisibility(Symbol &symbol) {
    symbol.linkage = acceptWord<Linkage>(lexer_, kLinkageWords);
    symbol.dsoLocal = lexer_.accept("dso_local") || !lexer_.accept("dso_preemptable");
  }

  Result<void> defineSymbol(const Token &name, const Address &address) {
    if (!symbols_.try_emplace(name.text, address).second) {
      return failAt(name, fmt::format("@{} is defined twice", name.text));
    }
    return {};
  }

  Result<void> parseGlobal() {
    const Token name = lexer_.take();
    Global global{.name = name.text};
    LOCKSTEP_TRY(lexer_.expect("="));
    parseVisibility(global);
    global.constant = lexer_.accept("constant");
    if (!global.constant && !lexer_.accept("global")) {
      return lexer_.expected("'global' or 'constant'");
    }
    relocationNames_.push_back(LOCKSTEP_TRY(parseInitializer(lexer_, global, room_)));
    room_ -= global.bytes.size();
    if (lexer_.accept(",")) {
      LOCKSTEP_TRY(lexer_.expect("align"));
      global.alignment = LOCKSTEP_TRY(parseAlignment(lexer_));
    }
    return defineSymbol(name, {.global = module_.addGlobal(std::move(global))});
  }

  Result<void> parseDeclaredGlobal() {
    const bool constant = lexer_.take().text == "constant";
    const Token name = LOCKSTEP_TRY(expectToken(lexer_, Token::Kind::Symbol, "the global's @name"));
    relocationNames_.emplace_back();
    const GlobalId id =
        module_.addGlobal({.name = name.text, .constant = constant, .declared = true});
    return defineSymbol(name, {.global = id});
  }

  Result<void> resolveRelocations() {
    for (uint32_t global = 0; global < relocationNames_.size(); ++global) {
      std::vector<Relocation> &relocations = module_.global(GlobalId{global}).relocations;
      for (size_t index = 0; index < relocations.size(); ++index) {
        const Address symbol = LOCKSTEP_TRY(findSymbol(symbols_, relocationNames_[global][index]));
        relocations[index].target.global = symbol.global;
        relocations[index].target.function = symbol.function;
      }
    }
    return {};
  }

  Result<void> parseFunction(bool defined) {
    Function function;
    parseVisibility(function);
    Signature signature{.results = LOCKSTEP_TRY(parseResults(lexer_))};
    const Token name =
        LOCKSTEP_TRY(expectToken(lexer_, Token::Kind::Symbol, "the function's @name"));
    std::vector<Token> parameterNames = LOCKSTEP_TRY(parseParameters(signature, defined));
    if (const Result<void> valid = verifySignature(signature); !valid) {
      return failAt(name, valid.error().message);
    }
    function.name = name.text;
    function.signature = module_.addSignature(signature);
    function.noInline = lexer_.accept("noinline");
    const FunctionId id = module_.addFunction(std::move(function));
    LOCKSTEP_TRY(defineSymbol(name, {.function = id}));
    if (!defined) {
      return {};
    }
    LOCKSTEP_TRY(lexer_.expect("{"));
    bodies_.push_back({id, std::move(parameterNames), lexer_});
    return skipBody();
  }

  Result<std::vector<Token>> parseParameters(Signature &signature, bool named) {
    std::vector<Token> names;
    LOCKSTEP_TRY(lexer_.expect("("));
    for (bool more = !lexer_.at(")"); more; more = lexer_.accept(",")) {
      if (lexer_.accept("...")) {
        signature.variadic = true;
        break;
      }
      signature.params.push_back(LOCKSTEP_TRY(parseParam(lexer_)));
      if (named || lexer_.peek().kind == Token::Kind::Local) {
        names.push_back(
            LOCKSTEP_TRY(expectToken(lexer_, Token::Kind::Local, "the parameter's %name")));
      }
    }
    LOCKSTEP_TRY(lexer_.expect(")"));
    return names;
  }

  Result<void> skipBody() {
    for (size_t depth = 1; depth > 0; lexer_.take()) {
      if (lexer_.peek().kind == Token::Kind::End) {
        return lexer_.expected("'}' to end the function");
      }
      if (lexer_.at("{")) {
        ++depth;
      } else if (lexer_.at("}")) {
        --depth;
      }
    }
    return {};
  }

  Lexer lexer_;
  Module module_;
  SymbolTable symbols_;
  std::vector<PendingBody> bodies_;
  /// For each global, what each of its relocations names.
  std::vector<std::vector<Token>> relocationNames_;
  size_t room_ = kMaxGlobalBytes;
};

} // namespace
} // namespace ir

Result<Module> parseModule(std::string_view text) { return ir::ModuleParser(text).parse(); }

} // namespace lockstep
