#include "oracle/case/case_file.h"

#include "backend/ir/body.h"
#include "backend/ir/text/lexer.h"
#include "backend/ir/text/literal.h"
#include "backend/ir/try.h"
#include "oracle/case/directives.h"
#include "oracle/case/drawn.h"
#include "oracle/case/field.h"
#include "oracle/case/llvm_case.h"
#include "oracle/case/outcome_text.h"
#include "oracle/case/race.h"
#include "oracle/case/run_line.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include <span>
#include <utility>

namespace lockstep::oracle {
namespace {

constexpr unsigned kDecimal = 10;

std::string formatArgument(const Module &module, const Datum &argument) {
  if (argument.poison != 0) {
    std::vector<std::string> lanes;
    for (const Bits bits : argument.lanes) {
      const bool isPoison = (argument.poison >> lanes.size() & 1U) != 0;
      lanes.push_back(isPoison ? "poison" : ir::formatScalar(argument.type.element(), bits));
    }
    return argument.type.isVector() ? fmt::format("<{}>", fmt::join(lanes, ", ")) : lanes.front();
  }
  if (const std::optional<Address> address = argument.address()) {
    return formatAddress(module, *address);
  }
  return ir::formatConstant(argument.type, argument.lanes);
}

std::string formatHeader(const Case &subject) {
  std::string text = fmt::format("; lockstep {}\n", kFormatVersion);
  if (subject.llvm) {
    text += "; language: llvm\n";
  }
  if (const std::optional<Origin> &origin = subject.origin) {
    text += fmt::format("; origin: generator={} version={} seed={} index={}", origin->generator,
                        origin->version, origin->seed, origin->index);
    text += origin->profile.empty() ? "\n" : fmt::format(" profile={}\n", origin->profile);
  }
  if (subject.drawn) {
    text += subject.drawn->empty() ? "; drawn: nothing\n"
                                   : fmt::format("; drawn: {}\n", fmt::join(*subject.drawn, " "));
  }
  if (!subject.callees.empty()) {
    std::vector<std::string> names;
    names.reserve(subject.callees.size());
    for (const FunctionId callee : subject.callees) {
      names.push_back(formatAddress(subject.module, {.function = callee}));
    }
    text += fmt::format("; callees: {}\n", fmt::join(names, ", "));
  }
  return text;
}

Pattern anyValues(std::span<const Type> types) {
  Pattern values;
  for (const Type type : types) {
    appendValue(values, std::vector(type.lanes(), Field{.type = type.element()}));
  }
  return values;
}

/// One call, or the threads of one race with its claims.
std::string formatGroup(const Case &subject, std::span<const Call> group) {
  const std::vector<Type> types = resultTypes(subject.module, group);
  std::vector<std::string> calls;
  for (const Call &call : group) {
    calls.push_back(formatCall(subject.module, call));
  }
  std::string stated;
  std::string claims;
  if (group.size() == 1 && group.front().stated) {
    stated = formatExpectation(subject.module, types, *group.front().stated);
  } else if (subject.llvm && group.size() == 1 && group.front().line == 0) {
    // A bare run line asks for a result, and would be refused if that is poison. This call did not.
    stated = formatExpectation(subject.module, types, {.results = anyValues(types)});
  }
  for (const RaceClaim &claim : subject.claims) {
    if (group.size() == 1 || claim.race != group.front().race) {
      continue;
    }
    std::string outcome = formatExpectation(subject.module, types, claim.outcome);
    if (claim.kind == RaceClaim::Kind::Always) {
      stated = std::move(outcome);
    } else {
      const bool never = claim.kind == RaceClaim::Kind::Never;
      claims += fmt::format("; {}: {}\n", never ? "never" : "sometimes", outcome);
    }
  }
  const std::string_view gap = stated.starts_with("==") ? " " : ", ";
  return fmt::format("; run: {}{}{}\n{}", fmt::join(calls, " || "), stated.empty() ? "" : gap,
                     stated, claims);
}

std::unexpected<Error> failIn(const Directive &directive, std::string message) {
  return fail(std::move(message), directive.line, directive.column);
}

/// Comes before all else, as a newer file may be malformed by this version's rules.
Result<std::vector<Directive>> readDirectives(std::string_view text, char commentMark) {
  std::vector<Directive> directives = LOCKSTEP_TRY(findDirectives(text, commentMark));
  for (const Directive &directive : directives) {
    uint32_t version = 0;
    if (directive.kind == Directive::Kind::Version &&
        (!llvm::to_integer(directive.text, version, kDecimal) || version > kFormatVersion)) {
      return failIn(directive,
                    fmt::format("the file has format version {}, and this Lockstep reads up to {}: "
                                "use a newer release",
                                directive.text, kFormatVersion));
    }
  }
  return directives;
}

class CaseReader {
public:
  explicit CaseReader(Case subject)
      : subject_(std::move(subject)), groupStart_(subject_.calls.size()) {}

  Result<Case> read(std::span<const Directive> directives, Calls calls) && {
    for (const Directive &directive : directives) {
      LOCKSTEP_TRY(apply(directive));
    }
    if (subject_.calls.empty()) {
      if (const Result<void> called = callMain(); !called && calls == Calls::Required) {
        return std::unexpected(called.error());
      }
    }
    return std::move(subject_);
  }

private:
  Result<void> apply(const Directive &directive) {
    ir::Lexer lexer(directive.text, directive.line, directive.column);
    switch (directive.kind) {
    case Directive::Kind::Version:
    case Directive::Kind::Llvm:
      return {};
    case Directive::Kind::Origin:
      return readOrigin(directive);
    case Directive::Kind::Callees:
      return readCallees(lexer);
    case Directive::Kind::Drawn:
      return readDrawn(directive);
    case Directive::Kind::Run:
      return readRunLine(lexer);
    case Directive::Kind::Never:
      return readClaim(lexer, RaceClaim::Kind::Never);
    case Directive::Kind::Sometimes:
      return readClaim(lexer, RaceClaim::Kind::Sometimes);
    }
    std::unreachable();
  }

  Result<void> readOrigin(const Directive &directive) {
    Origin &origin = subject_.origin.emplace();
    llvm::SmallVector<llvm::StringRef> fields;
    llvm::SplitString(directive.text, fields);
    for (const llvm::StringRef field : fields) {
      const auto [key, value] = field.split('=');
      if (key == "generator") {
        origin.generator = value;
      } else if (key == "profile") {
        origin.profile = value;
      } else if (!(key == "version" && llvm::to_integer(value, origin.version, kDecimal)) &&
                 !(key == "seed" && llvm::to_integer(value, origin.seed, kDecimal)) &&
                 !(key == "index" && llvm::to_integer(value, origin.index, kDecimal))) {
        return failIn(directive, fmt::format("'{}' is no part of an origin", field.str()));
      }
    }
    return {};
  }

  Result<void> readDrawn(const Directive &directive) {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(directive.text == "nothing" ? "" : directive.text, words);
    for (const llvm::StringRef word : words) {
      if (!isDrawable(word)) {
        return failIn(directive, fmt::format("'{}' is no flag that Lockstep draws; give it to the "
                                             "engine instead",
                                             word.str()));
      }
    }
    subject_.drawn.emplace(words.begin(), words.end());
    return {};
  }

  Result<void> readCallees(ir::Lexer &lexer) {
    do {
      subject_.callees.push_back(LOCKSTEP_TRY(parseFunctionName(lexer, subject_.module)));
    } while (lexer.accept(","));
    if (lexer.peek().kind != ir::Token::Kind::End) {
      return lexer.expected("',' or the end of the line");
    }
    return {};
  }

  Result<void> readRunLine(ir::Lexer &lexer) {
    groupStart_ = subject_.calls.size();
    subject_.calls.push_back(LOCKSTEP_TRY(parseCall(lexer, subject_.module)));
    while (lexer.accept("|")) {
      LOCKSTEP_TRY(lexer.expect("|"));
      subject_.calls.push_back(LOCKSTEP_TRY(parseCall(lexer, subject_.module)));
    }
    std::optional<Expectation> stated = LOCKSTEP_TRY(readOutcome(lexer));
    if (lastGroup().size() == 1) {
      subject_.calls.back().stated = std::move(stated);
      return {};
    }
    ++races_;
    for (Call &thread : lastGroup()) {
      thread.race = races_;
    }
    if (stated) {
      subject_.claims.push_back({races_, RaceClaim::Kind::Always, std::move(*stated)});
    }
    return {};
  }

  Result<void> readClaim(ir::Lexer &lexer, RaceClaim::Kind kind) {
    if (lastGroup().size() < 2) {
      return fail("this must follow a run line with threads", lexer.peek().line,
                  lexer.peek().column);
    }
    std::optional<Expectation> stated = LOCKSTEP_TRY(readOutcome(lexer));
    if (!stated) {
      return lexer.expected("an outcome");
    }
    subject_.claims.push_back({races_, kind, std::move(*stated)});
    return {};
  }

  Result<std::optional<Expectation>> readOutcome(ir::Lexer &lexer) {
    return parseExpectation(lexer, subject_.module, resultTypes(subject_.module, lastGroup()));
  }

  Result<void> callMain() {
    const FunctionId main = subject_.module.findFunction("main");
    if (!main || !subject_.module.isDefined(main)) {
      return fail("nothing to run: there is no run line, such as '; run: @f(1, 2)', and no @main");
    }
    if (!subject_.module.signature(main).params.empty()) {
      return fail(
          "@main takes arguments: give them in a run line, such as '; run: @main(0, null)'");
    }
    subject_.calls.push_back({.function = main});
    return {};
  }

  std::span<Call> lastGroup() { return std::span(subject_.calls).subspan(groupStart_); }

  Case subject_;
  size_t groupStart_ = 0;
  uint32_t races_ = 0;
};

} // namespace

std::string formatRunLines(const Case &subject) {
  std::string text = formatHeader(subject);
  for (size_t first = 0; first < subject.calls.size();) {
    const std::span<const Call> group = groupAt(subject.calls, first);
    text += formatGroup(subject, group);
    first += group.size();
  }
  return text;
}

std::string formatCase(const Case &subject) {
  return formatRunLines(subject) + "\n" +
         (subject.llvm ? withoutDirectives(subject.llvm->text()) : toString(subject.module));
}

Result<Case> parseCase(std::string_view text, Calls calls) {
  const std::vector<Directive> directives = LOCKSTEP_TRY(readDirectives(text, ';'));
  if (std::ranges::count(directives, Directive::Kind::Llvm, &Directive::kind) != 0) {
    return parseLlvmCase(text, calls);
  }
  Module module = LOCKSTEP_TRY(parseModule(text));
  for (const GlobalId id : ir::globalsOf(module)) {
    if (module.global(id).declared) {
      return fail(fmt::format("@{} is only declared, but a case must define its globals",
                              module.global(id).name));
    }
  }
  return CaseReader({.module = std::move(module)}).read(directives, calls);
}

Result<Case> parseLlvmCase(std::string_view contents, Calls calls) {
  Case subject = caseOf(LOCKSTEP_TRY(LlvmSource::read(contents)));
  const std::vector<Directive> directives = LOCKSTEP_TRY(readDirectives(subject.llvm->text(), ';'));
  return CaseReader(std::move(subject)).read(directives, calls);
}

Result<Case> attachRunLines(Module module, std::string_view text, char commentMark,
                            std::vector<Call> ownCalls, Calls calls) {
  return CaseReader({.module = std::move(module), .calls = std::move(ownCalls)})
      .read(LOCKSTEP_TRY(readDirectives(text, commentMark)), calls);
}

std::string formatCall(const Module &module, const Call &call) {
  std::vector<std::string> arguments;
  arguments.reserve(call.arguments.size());
  for (const Datum &argument : call.arguments) {
    arguments.push_back(formatArgument(module, argument));
  }
  return fmt::format("{}({})", formatAddress(module, {.function = call.function}),
                     fmt::join(arguments, ", "));
}

} // namespace lockstep::oracle
