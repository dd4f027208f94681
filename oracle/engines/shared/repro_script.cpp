#include "oracle/engines/shared/repro_script.h"

#include "oracle/formats/harness/self_check.h"
#include "oracle/system/shell_word.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <optional>
#include <utility>

namespace lockstep::oracle {
namespace {

constexpr int kShown = 1;
constexpr int kCannotTell = 125;

constexpr std::string_view kOpening = R"sh(#!/usr/bin/env bash
# Shows {symptom} with the compiler's own tools. Fit for `git bisect run`, it exits with
# 1 for that failure, 0 for the right result, and 125 when it cannot tell.
set -u

absolute() {{
  case $1 in */*) realpath -sm -- "$1" ;; *) echo "$1" ;; esac
}}

# The environment may name other tools, and another limit on each step.
{tools}CPU_SECONDS=${{CPU_SECONDS:-3}}

here=$(realpath -- "$(dirname -- "${{BASH_SOURCE[0]}}")")
work=$(mktemp -d) || exit 125
trap 'rm -rf -- "$work"' EXIT
cd -- "$work" || exit 125
ulimit -c 0
ulimit -S -s 122880 2>/dev/null

finish() {{
  echo "$2" >&2
  exit "$1"
}}

# The limit is on CPU time, so a busy machine makes no hang. Past it, the status is 137.
limited() {{
  (ulimit -t "$CPU_SECONDS" && LC_ALL=C exec "$@") </dev/null >stdout 2>stderr
  status=$?
  cat stderr >&2
}}

refused() {{
  {refused}
}}

crashed() {{
  [ "$status" -gt 128 ] || {crashed}
}}

compile() {{
  limited "$@"
  cat stdout
  case $status in
    0) return ;;
    126 | 127) finish 125 "$1 did not start" ;;
    137) finish {compilerHang} "$1 did not finish" ;;
  esac
  if ! refused && crashed; then
    finish {compilerCrash} "$1 crashed"
  fi
  finish {otherFailure} "$1 failed with status $status"
}}

)sh";

constexpr std::string_view kClosing = R"sh(limited {run}
if [ "$status" -ne 0 ] && refused; then
  finish 125 "the case was refused"
fi
{checks}case $status in
  0) finish {rightResult} ;;
  1) finish {wrongResult} "the result is wrong" ;;
  137) finish {runHang} "the program did not finish" ;;
  126 | 127) finish 125 "the program did not start" ;;
  *) finish {runCrash} "the program ended with status $status" ;;
esac
)sh";

constexpr std::string_view kCheckCompilerStatus =
    R"(if [ "$status" -eq 1 ] && crashed; then
  finish {} "the compiler or its code crashed"
fi
)";

constexpr std::string_view kCompareOutput = R"(if [ "$status" -eq 0 ]; then
  cmp -- "$here/repro.out" stdout >&2
  status=$?
  [ "$status" -le 1 ] || finish 125 "the output cannot be compared"
fi
)";

std::string_view symptomOf(const std::optional<Failure> &failure) {
  if (!failure) {
    return "a wrong result";
  }
  switch (failure->kind) {
  case Failure::Kind::Unsupported:
  case Failure::Kind::Machine:
  case Failure::Kind::CompilerCrash:
    return "a crash of the compiler";
  case Failure::Kind::CompilerHang:
    return "a hang of the compiler";
  case Failure::Kind::RunCrash:
    return "a crash of the compiled code";
  case Failure::Kind::RunHang:
    return "a hang of the compiled code";
  }
  std::unreachable();
}

std::string searchFor(std::span<const std::string> texts) {
  std::string command = "grep -qF";
  for (const std::string &text : texts) {
    command += " -e " + shellWord(text);
  }
  return texts.empty() ? "false" : command + " stdout stderr";
}

/// A failure other than the recorded one says nothing about it.
int statusFor(const ReproRequest &request, std::initializer_list<Failure::Kind> seen) {
  return request.failure && llvm::is_contained(seen, request.failure->kind) ? kShown : kCannotTell;
}

std::string openingOf(const ReproScript &script, const ReproRequest &request) {
  using enum Failure::Kind;
  std::string tools;
  for (const auto &[variable, program] : script.tools) {
    tools +=
        fmt::format("{0}=${{{0}:-{1}}} {0}=$(absolute \"${0}\")\n", variable, shellWord(program));
  }
  return fmt::format(kOpening, fmt::arg("symptom", symptomOf(request.failure)),
                     fmt::arg("tools", tools), fmt::arg("refused", searchFor(script.refusals)),
                     fmt::arg("crashed", searchFor(script.crashes)),
                     fmt::arg("compilerHang", statusFor(request, {CompilerHang})),
                     fmt::arg("compilerCrash", statusFor(request, {CompilerCrash})),
                     fmt::arg("otherFailure", script.anyErrorIsCrash ? kShown : kCannotTell));
}

std::string closingOf(const ReproScript &script, const ReproRequest &request, bool comparesOutput) {
  using enum Failure::Kind;
  std::string checks =
      script.runMayCompile
          ? fmt::format(kCheckCompilerStatus, statusFor(request, {CompilerCrash, RunCrash}))
          : "";
  checks += comparesOutput ? kCompareOutput : "";
  const std::string rightResult = script.doubt.empty()
                                      ? R"(0 "the result is right")"
                                      : fmt::format("{} {}", kCannotTell, shellWord(script.doubt));
  // One process that compiles and runs does not say which of the two it died in.
  const Failure::Kind earlyCrash = script.runMayCompile ? CompilerCrash : RunCrash;
  const Failure::Kind earlyHang = script.runMayCompile ? CompilerHang : RunHang;
  return fmt::format(kClosing, fmt::arg("run", script.run), fmt::arg("checks", checks),
                     fmt::arg("rightResult", rightResult),
                     fmt::arg("wrongResult", request.failure ? kCannotTell : kShown),
                     fmt::arg("runHang", statusFor(request, {RunHang, earlyHang})),
                     fmt::arg("runCrash", statusFor(request, {RunCrash, earlyCrash})));
}

} // namespace

bool needsThreads(const ReproRequest &request) {
  const bool compilerFails =
      request.failure && request.failure->kind <= Failure::Kind::CompilerHang;
  return !compilerFails && std::ranges::any_of(request.subject.calls, &Call::race);
}

std::vector<ReproFile> scriptFiles(const ReproScript &script, const ReproRequest &request) {
  const std::optional<std::string> output = rightOutput(request.subject);
  std::string text = openingOf(script, request) + script.steps;
  if (!script.run.empty()) {
    text += closingOf(script, request, output.has_value());
  }
  std::vector<ReproFile> files = {{"repro.sh", std::move(text), true}};
  if (output) {
    files.push_back({"repro.out", *output});
  }
  return files;
}

} // namespace lockstep::oracle
