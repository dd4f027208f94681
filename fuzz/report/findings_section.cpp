#include "fuzz/campaign/summary_text.h"
#include "fuzz/report/figures.h"
#include "fuzz/report/sections.h"

#include <ranges>

namespace lockstep::fuzz {
namespace {

/// The others are a line each until they are clicked.
constexpr size_t kMostOpen = 3;

Html fact(std::string_view label, const Html &value) {
  return value.empty() ? Html() : Html::of("<dt>{}</dt><dd>{}</dd>", label, value);
}

Html fact(std::string_view label, std::string_view value, std::string_view colour = {}) {
  return fact(label,
              value.empty() ? Html() : Html::of(R"(<code class="{}">{}</code>)", colour, value));
}

/// Other schemes, such as `javascript:`, would run or load something.
Html linkTo(std::string_view address) {
  if (address.starts_with("https://") || address.starts_with("http://")) {
    return Html::of(R"(<a href="{0}" rel="noreferrer">{0}</a>)", address);
  }
  return Html::of("{}", address);
}

Html enginesThatAre(std::string_view result, const FiledFinding &filed) {
  Html chips;
  for (const auto &[engine, itsResult] : filed.record.variants) {
    if (itsResult == result) {
      chips += Html::of(R"(<code class="chip {}">{}</code> )", result, engine);
    }
  }
  return chips;
}

Html codeList(const auto &texts) {
  Html html;
  for (const std::string &text : texts) {
    html += Html::of(R"(<code class="chip">{}</code> )", text);
  }
  return html;
}

Html factsOf(const FindingRow &row, const FiledFinding &filed) {
  const Finding &finding = filed.finding;
  Html facts = fact("Engines", codeList(row.engines()));
  facts += fact("Call", filed.record.call);
  facts += fact("Expected", finding.disagreement.expected, "right");
  facts += fact("Got", finding.disagreement.got, "wrong");
  facts += fact("Blame", finding.blame.culprit);
  facts += fact("Suspects", codeList(finding.suspects | std::views::transform(&Suspect::function)));
  facts += fact("Needs unusual types", codeList(row.unusualTypes));
  facts += fact("Version", finding.engine.version);
  facts += fact("Machine", finding.engine.machine);
  facts += fact("Also wrong in", enginesThatAre("wrong", filed));
  facts += fact("Right in", enginesThatAre("right", filed));
  facts += fact("Known as", linkTo(finding.link));
  facts += fact("Found in", finding.source);
  facts += fact("Id", finding.id);
  facts += fact("To run it", finding.command());
  return Html::of("<dl>{}</dl>", facts);
}

Html listing(std::string_view title, std::string_view text) {
  return text.empty() ? Html() : Html::of("<div><h4>{}</h4><pre>{}</pre></div>", title, text);
}

Html card(const FindingRow &row, const FiledFinding &filed, bool open) {
  const Finding &finding = filed.finding;
  Html listings =
      listing(finding.reduced ? "Reduced case" : "Case, not fully reduced", filed.caseText);
  listings += listing("Disassembly", filed.assembly);
  listings += listing("Detail", finding.disagreement.detail);
  return Html::of(R"(<details class="card finding"{0}><summary><span class="chip {1}">{1}</span>)"
                  R"(<b>{2}</b><small>{3}</small></summary>)"
                  R"({4}<div class="listings">{5}</div></details>)"
                  "\n",
                  open ? " open" : "", statusOf(row), row.title, describeSightings(row),
                  factsOf(row, filed), listings);
}

} // namespace

Html findingsSection(const Stored &stored, const Totals &totals) {
  Html html;
  size_t shown = 0;
  for (const FindingRow &row : totals.summary.findings) {
    html += card(row, stored.findings.at(row.id), !row.known && ++shown <= kMostOpen);
  }
  if (!stored.unreduced.empty()) {
    html += Html::of("<p>Not yet reduced: {} in <code>unreduced/</code>.</p>",
                     countOf(stored.unreduced.size(), "disagreement"));
  }
  return html;
}

} // namespace lockstep::fuzz
