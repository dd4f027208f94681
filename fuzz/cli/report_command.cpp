#include "backend/ir/try.h"
#include "fuzz/campaign/exit_status.h"
#include "fuzz/cli/command.h"
#include "fuzz/report/report.h"
#include "fuzz/store/json.h"
#include "fuzz/store/out_folder.h"
#include "fuzz/text/quoting.h"

#include <iostream>

namespace lockstep::fuzz {
namespace {

constexpr Option kFolderOption{"DIR", "", "A folder that was given to --out",
                               Option::Use::Required};
constexpr Option kFormatOption{
    "--format", "FORMAT", "html (the default) writes DIR/report.html; markdown prints a summary"};

constexpr std::string_view kPageFile = "report.html";

Result<int> report(const Invocation &invocation) {
  const std::string format = invocation.value(kFormatOption).value_or("html");
  if (format != "html" && format != "markdown") {
    return badValue(kFormatOption, format, "html or markdown");
  }
  const std::filesystem::path folder = *invocation.value(kFolderOption);
  if (!isOutFolder(folder)) {
    return fail(folder.string() +
                ": no run has written there; name a folder that was given to --out");
  }
  const Stored stored = LOCKSTEP_TRY(readStored({&folder, 1}));
  const Totals totals = totalsOf(stored);
  for (const std::string &damage : stored.damage) {
    std::cerr << "lockstep: warning: passed over " + printable(damage) + "\n";
  }
  const bool asJson = invocation.has(kJsonOption);
  if (format == "markdown") {
    const std::string text = markdownReport(stored, totals);
    std::cout << (asJson ? fieldJson("markdown", text) : text);
    return kExitClean;
  }
  const std::string page = folder / kPageFile;
  LOCKSTEP_TRY(LOCKSTEP_TRY(OutFolder::open(folder))->put(page, htmlReport(stored, totals)));
  std::cout << (asJson ? fieldJson("page", page) : printable(page) + "\n");
  return kExitClean;
}

} // namespace

Command reportCommand() {
  return {"report",
          "Write one page on a folder's findings, scorecard, coverage and benchmarks",
          "lockstep report lockstep-out",
          {kFolderOption, kFormatOption, kJsonOption},
          report};
}

} // namespace lockstep::fuzz
