#pragma once

#include "fuzz/report/html.h"

#include <span>
#include <string>
#include <string_view>
#include <vector>

// Pictures, as inline SVG or as tables. Their colours are the classes of `style.css`.
namespace lockstep::fuzz {

struct Series {
  struct Point {
    double seconds = 0;
    double value = 0;
  };

  std::string_view colour;
  std::vector<Point> points;
};

/// Lines from time 0 to `seconds`, which is above 0.
Html timePlot(std::string_view title, std::span<const Series> lines, double seconds);

struct HeatRow {
  struct Cell {
    /// Empty where there is nothing to show.
    std::string colour;
    std::string tooltip;
  };

  std::string label;
  std::vector<Cell> cells;
};

/// A long one is cut into as many tables as can stand side by side.
Html heatMap(std::span<const std::string> columns, std::span<const HeatRow> rows);

struct LegendEntry {
  std::string colour;
  std::string meaning;
};

Html legend(const std::vector<LegendEntry> &entries);

/// From `from` to `to`, which are shares of the track.
Html bar(double from, double to, std::string_view colour);

} // namespace lockstep::fuzz
