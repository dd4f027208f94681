#pragma once

#include "generators/generator.h"

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::fuzz {

/// Divides a run's time among the makers of cases, by what each has yielded of late. None starves.
class Schedule {
public:
  /// The generators that are `favoured` start with most of the weight.
  explicit Schedule(std::span<const generators::Generator *const> choices,
                    std::span<const std::string_view> favoured = {});

  /// For generators of which only some cases are compiled.
  void multiply(std::span<const std::string> makers, double factor);

  /// For one case.
  void credit(std::string_view maker, double seconds, double yield);

  /// As a `Plan` has them.
  std::vector<uint32_t> weights() const;
  /// The share of the cases that should be errands.
  double errandShare() const;
  /// Of an errand that took so long, as a multiple of the usual one's.
  double errandCost(double seconds) const;

private:
  struct Account {
    std::string_view maker;
    double usualWeight = 0;
    double cases = 0;
    double seconds = 0;
    double yield = 0;
  };

  /// All the makers but evolution together.
  Account others() const;

  std::vector<Account> accounts_;
  Account evolution_;
  double allSeconds_ = 0;
};

} // namespace lockstep::fuzz
