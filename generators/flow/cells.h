#pragma once

#include "generators/flow/graph.h"

#include <vector>

namespace lockstep::generators {

/// A few objects of a few elements, and statements that access them. There are so few places that
/// any two accesses may well meet, which is where an alias analysis has to be right.
class Cells {
public:
  /// Some elements of one type.
  struct Object {
    Value pointer;
    uint32_t count = 1;
    bool isSlot = false;
    bool hasLifetime = false;
  };

  /// `shared` are objects that are there already, and must not be empty. It adds slots of its own.
  Cells(Kernel &kernel, Graph &graph, Type element, std::vector<Object> shared);

  void writeStatement();
  /// The address of one element.
  Value element();
  /// Hands the graph what some of the slots hold.
  void readOut();

private:
  /// With so many bytes behind it.
  struct Place {
    Value pointer;
    uint32_t room = 0;
    uint16_t alignment = 1;
  };

  uint16_t size() const { return static_cast<uint16_t>(element_.storeSize()); }
  void addSlot();
  void initialise(const Object &slot);
  Value step(Value pointer, Value index, uint32_t scale);
  Place placeIn(const Object &object);
  Place place();
  Type typeFitting(const Place &place);
  Value valueOf(Type type);
  MemoryOptions optionsFor(const Place &place, Type type);

  // Each of these is one statement.
  void load();
  void store();
  void update();
  void fill();
  void copy();
  void redirect();
  void comparePointers();
  void escape();
  void callOut();
  void renew();
  void trespass();

  Kernel &kernel_;
  Builder &builder_ = kernel_.builder;
  Random &random_ = kernel_.random;
  Graph &graph_;
  const Type element_;
  std::vector<Object> objects_;
  /// Variables that point to one element each.
  std::vector<Local> pointers_;
  /// With repeats, as weights.
  std::vector<void (Cells::*)()> statements_;
  /// In percent: that an access is volatile, and that it is not to one whole element.
  uint32_t volatility_ = 0;
  uint32_t punning_ = 0;
};

} // namespace lockstep::generators
