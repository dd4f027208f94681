#include "oracle/case/directives.h"

#include "backend/ir/quoting.h"
#include "oracle/case/drawn.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <tuple>

namespace lockstep::oracle {
namespace {

using llvm::StringRef;
using Kind = Directive::Kind;

/// From the mark to the end of the line, or empty.
StringRef commentOf(StringRef line, char mark) {
  bool quoted = false;
  for (size_t position = 0; position < line.size(); ++position) {
    if (line[position] == mark && !quoted) {
      return line.drop_front(position);
    }
    quoted = quoted != (line[position] == '"');
  }
  return {};
}

/// Whether, after any punctuation, there comes `@name` or `name(`.
bool startsWithCall(StringRef text) {
  text =
      text.drop_until([](char character) { return character == '@' || llvm::isAlnum(character); });
  return text.starts_with("@") || text.drop_while(ir::isNameCharacter).starts_with("(");
}

/// Only `run` is always ours. The other words also begin prose, so what follows them decides.
std::optional<Kind> kindOf(StringRef word, bool colon, StringRef rest) {
  if (word == "lockstep" && !rest.empty() && llvm::all_of(rest, llvm::isDigit)) {
    return Kind::Version;
  }
  if (!colon) {
    return std::nullopt;
  }
  if (word == "run") {
    return Kind::Run;
  }
  if (word == "language" && rest == "llvm") {
    return Kind::Llvm;
  }
  if (word == "origin" && rest.starts_with("generator=")) {
    return Kind::Origin;
  }
  if (word == "drawn" && (rest == "nothing" || rest.starts_with(kDrawnPass) ||
                          rest.starts_with(kDrawnFeature) || isDrawable(rest.split(' ').first))) {
    return Kind::Drawn;
  }
  if (word == "callees" && rest.starts_with("@")) {
    return Kind::Callees;
  }
  return std::nullopt;
}

/// In a file with threads, `never` and `sometimes` are ours in any spelling.
std::optional<Kind> claimKindOf(StringRef word, bool colon, StringRef rest) {
  if (!colon && !rest.starts_with("==") && !rest.starts_with("@")) {
    return std::nullopt;
  }
  if (word.equals_insensitive("never")) {
    return Kind::Never;
  }
  return word.equals_insensitive("sometimes") ? std::optional(Kind::Sometimes) : std::nullopt;
}

} // namespace

Result<std::vector<Directive>> findDirectives(std::string_view text, char commentMark) {
  StringRef remaining = text;
  if (remaining.contains('\r') && !remaining.contains('\n') && remaining.rtrim().contains('\r')) {
    return fail("lines end in a carriage return alone; save the file with LF or CRLF line ends");
  }
  remaining.consume_front("\xEF\xBB\xBF");
  std::vector<Directive> directives;
  bool hasThreads = false;
  for (uint32_t number = 1; !remaining.empty(); ++number) {
    StringRef line;
    std::tie(line, remaining) = remaining.split('\n');
    const StringRef comment = commentOf(line, commentMark).drop_until(llvm::isAlnum);
    const StringRef word = comment.take_while(llvm::isAlpha);
    StringRef rest = comment.drop_front(word.size()).ltrim();
    const bool colon = rest.consume_front(":");
    rest = rest.trim();
    const auto columnOf = [&](StringRef part) {
      return static_cast<uint32_t>(part.data() - line.data()) + 1;
    };
    std::optional<Kind> kind = kindOf(word, colon, rest);
    if (!kind && hasThreads) {
      kind = claimKindOf(word, colon, rest);
    }
    if (kind) {
      directives.push_back({*kind, rest, number, columnOf(rest)});
      hasThreads = hasThreads || (kind == Kind::Run && rest.contains("||"));
    } else if ((word.equals_insensitive("run") || (word == "runs" && colon)) &&
               startsWithCall(rest)) {
      return fail(fmt::format("a run line is written '{} run: @name(ARGUMENTS)'", commentMark),
                  number, columnOf(word));
    }
  }
  return directives;
}

bool saysItIsLlvm(std::string_view text) {
  const auto directives = findDirectives(text, ';');
  return directives && std::ranges::count(*directives, Kind::Llvm, &Directive::kind) != 0;
}

std::string withoutDirectives(std::string_view text) {
  const auto directives = findDirectives(text, ';').value_or(std::vector<Directive>());
  auto next = directives.begin();
  std::string kept;
  uint32_t number = 0;
  for (StringRef line : llvm::split(StringRef(text).rtrim(), '\n')) {
    const bool isOurs = next != directives.end() && next->line == ++number;
    if (isOurs) {
      line = line.drop_back(commentOf(line, ';').size()).rtrim();
      ++next;
    }
    if (!line.trim().empty() || (!isOurs && !kept.empty())) {
      kept.append(line).push_back('\n');
    }
  }
  return kept;
}

} // namespace lockstep::oracle
