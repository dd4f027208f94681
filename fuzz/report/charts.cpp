#include "fuzz/report/charts.h"

#include "fuzz/report/figures.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace lockstep::fuzz {
namespace {

// The picture, and within it the area that the lines may use.
constexpr double kWidth = 540;
constexpr double kHeight = 230;
constexpr double kLeft = 52;
constexpr double kRight = 520;
constexpr double kTop = 10;
constexpr double kBottom = 202;
constexpr double kLabelGap = 8;

constexpr double kMostTicks = 5;
constexpr size_t kShortestBlock = 16;

/// The least of 1, 2, 5, 10, 20 and so on that covers `range` in few ticks.
double tickStep(double range) {
  constexpr double kDecade = 10;
  constexpr std::array kFactors = {1.0, 2.0, 5.0, kDecade};
  const double least = range / kMostTicks;
  const double magnitude = std::pow(kDecade, std::floor(std::log10(least)));
  const auto *factor =
      std::ranges::find_if(kFactors, [&](double each) { return each * magnitude >= least; });
  return magnitude * (factor == kFactors.end() ? kDecade : *factor);
}

struct TimeUnit {
  std::string_view suffix;
  double seconds = 0;
};

TimeUnit unitFor(double seconds) {
  constexpr std::array kUnits = {TimeUnit{"d", 86400}, TimeUnit{"h", 3600}, TimeUnit{"m", 60}};
  const auto *unit =
      std::ranges::find_if(kUnits, [&](TimeUnit each) { return seconds >= 3 * each.seconds; });
  return unit == kUnits.end() ? TimeUnit{"s", 1} : *unit;
}

class Plot {
public:
  Plot(double seconds, double highest)
      : seconds_(seconds), step_(std::max(tickStep(highest), 1.0)),
        steps_(static_cast<int>(std::ceil(highest / step_))) {}

  Html axes() const {
    Html html;
    for (int tick = 0; tick <= steps_; ++tick) {
      const double value = tick * step_;
      html += Html::of(
          R"(<path class="grid" d="M{0} {2:.1f}H{1}"/><text class="y" x="{3}" y="{2:.1f}">{4}</text>)",
          kLeft, kRight, y(value), kLeft - kLabelGap, withCommas(std::llround(value)));
    }
    const TimeUnit unit = unitFor(seconds_);
    const double step = tickStep(seconds_ / unit.seconds);
    for (int tick = 0; tick * step * unit.seconds <= seconds_; ++tick) {
      html +=
          Html::of(R"(<text class="x" x="{:.1f}" y="{}">{:g}{}</text>)",
                   x(tick * step * unit.seconds), kBottom + kLabelGap, tick * step, unit.suffix);
    }
    return html;
  }

  Html line(const Series &series) const {
    std::string points;
    for (const auto &[seconds, value] : series.points) {
      points += fmt::format("{:.1f},{:.1f} ", x(seconds), y(value));
    }
    return Html::of(
        R"(<g class="{0}"><polygon points="{2},{4} {1}{3},{4}"/><polyline points="{1}"/></g>)",
        series.colour, points, kLeft, kRight, kBottom);
  }

private:
  double x(double seconds) const {
    return std::lerp(kLeft, kRight, std::min(seconds / seconds_, 1.0));
  }
  double y(double value) const { return std::lerp(kBottom, kTop, value / (step_ * steps_)); }

  double seconds_;
  double step_;
  int steps_;
};

size_t blocksAcross(size_t columns, std::span<const HeatRow> rows) {
  // In pixels, as `style.css` has them. The gap includes the label's padding.
  constexpr size_t kPageWidth = 1126;
  constexpr size_t kCellWidth = 14;
  constexpr size_t kLetterWidth = 6;
  constexpr size_t kGap = 30;
  size_t letters = 0;
  for (const HeatRow &row : rows) {
    letters = std::max(letters, row.label.size());
  }
  const size_t width = (letters * kLetterWidth) + (columns * kCellWidth) + kGap;
  return std::max<size_t>(kPageWidth / width, 1);
}

Html heatRow(const HeatRow &row) {
  Html cells;
  for (const auto &[colour, tooltip] : row.cells) {
    cells += colour.empty() ? Html::of("<td></td>")
                            : Html::of(R"(<td class="{}" title="{}"></td>)", colour, tooltip);
  }
  return Html::of("<tr><th>{}</th>{}</tr>\n", row.label, cells);
}

} // namespace

Html timePlot(std::string_view title, std::span<const Series> lines, double seconds) {
  double highest = 1;
  for (const Series &series : lines) {
    for (const Series::Point &point : series.points) {
      highest = std::max(highest, point.value);
    }
  }
  const Plot plot(seconds, highest);
  Html drawing = plot.axes();
  for (const Series &series : lines) {
    drawing += plot.line(series);
  }
  return Html::of(R"(<svg role="img" aria-label="{}" viewBox="0 0 {} {}">{}</svg>)", title, kWidth,
                  kHeight, drawing);
}

Html heatMap(std::span<const std::string> columns, std::span<const HeatRow> rows) {
  Html heading;
  for (const std::string &column : columns) {
    heading += Html::of("<th><span>{}</span></th>", column);
  }
  const size_t blocks = blocksAcross(columns.size(), rows);
  const size_t length = std::max((rows.size() + blocks - 1) / blocks, kShortestBlock);
  Html tables;
  for (size_t first = 0; first < rows.size(); first += length) {
    Html body;
    for (const HeatRow &row : rows.subspan(first, std::min(length, rows.size() - first))) {
      body += heatRow(row);
    }
    tables += Html::of("<table><thead><tr><th></th>{}</tr></thead><tbody>\n{}</tbody></table>",
                       heading, body);
  }
  return Html::of(R"(<div class="heat">{}</div>)", tables);
}

Html legend(const std::vector<LegendEntry> &entries) {
  Html items;
  for (const auto &[colour, meaning] : entries) {
    items += Html::of(R"(<li><i class="{}"></i>{}</li>)", colour, meaning);
  }
  return Html::of(R"(<ul class="legend">{}</ul>)", items);
}

Html bar(double from, double to, std::string_view colour) {
  return Html::of(
      R"(<span class="track"><i class="{}" style="left:{:.1f}%;width:{:.1f}%"></i></span>)", colour,
      100.0 * std::min(from, to), 100.0 * std::abs(to - from));
}

} // namespace lockstep::fuzz
