#include "backend/jit/heap.h"

#include <pthread.h>

#include <algorithm>
#include <list>
#include <map>
#include <vector>

namespace lockstep::jit {

struct HeapSlab : Slab {
  using Slab::Slab;
  using List = std::list<HeapSlab>;

  void moveTo(List &other) {
    other.splice(other.begin(), *list, position);
    list = &other;
  }

  List *list = nullptr;
  List::iterator position;
  uint32_t slotsInUse = 0;
};

namespace {

/// Making a slab costs more than compiling a small function, so this many empty ones are kept.
constexpr size_t kMostSpareSlabs = 16;

class Heap {
public:
  /// It is never destroyed, since static objects of the host may hold code.
  static Heap &get() {
    static Heap *const heap = new Heap;
    return *heap;
  }

  HeapSlab *slabWithRoom(const Shape &shape, const codegen::Platform &platform) {
    HeapSlab::List &list = withRoom_[shape];
    if (list.empty()) {
      BySection<uint32_t> sizes;
      for (const Section section : driver::kSections) {
        sizes[section] = shape.sections[section] * shape.slotsInSlab();
      }
      Result<Pages> pages = Pages::createShared(sizes);
      if (!pages) {
        return nullptr;
      }
      list.emplace_front(shape, std::move(*pages), platform).list = &list;
      list.front().position = list.begin();
    }
    return &list.front();
  }

  void noteTaken(HeapSlab &slab) {
    if (slab.slotsInUse++ == 0) {
      std::erase(spares_, &slab);
    }
    if (!slab.hasRoom()) {
      slab.moveTo(full_);
    }
  }

  void noteFreed(HeapSlab &slab) {
    if (slab.list == &full_ && slab.hasRoom()) {
      slab.moveTo(withRoom_.find(slab.shape())->second);
    }
    if (--slab.slotsInUse != 0) {
      return;
    }
    if (!slab.isAllFree()) {
      return destroy(slab);
    }
    if (spares_.size() == kMostSpareSlabs) {
      destroy(*spares_.front());
      spares_.erase(spares_.begin());
    }
    spares_.push_back(&slab);
  }

  std::mutex mutex;
  uint32_t forks = 0;

private:
  Heap() {
    spares_.reserve(kMostSpareSlabs);
    pthread_atfork([] { get().beforeFork(); }, [] { get().mutex.unlock(); },
                   [] { get().startAsChild(); });
  }

  static void destroy(HeapSlab &slab) { slab.list->erase(slab.position); }

  void beforeFork() {
    mutex.lock();
    ++forks;
  }

  /// Even an empty slab stays, as another thread of the parent may have held the unwinder's lock.
  void startAsChild() {
    const auto inherit = [&](HeapSlab::List &list) {
      while (!list.empty()) {
        list.front().stopWriting();
        list.front().moveTo(inherited_);
      }
    };
    for (auto &[shape, list] : withRoom_) {
      inherit(list);
    }
    inherit(full_);
    spares_.clear();
    mutex.unlock();
  }

  std::map<Shape, HeapSlab::List> withRoom_;
  HeapSlab::List full_;
  HeapSlab::List inherited_;
  /// The oldest first.
  std::vector<HeapSlab *> spares_;
};

} // namespace

std::unique_lock<std::mutex> lockProcess() { return std::unique_lock(Heap::get().mutex); }

Slot Slot::take(const Shape &shape, std::span<const uint8_t> program,
                const codegen::Platform &platform) {
  Heap &heap = Heap::get();
  Slot slot;
  const auto lock = lockProcess();
  slot.slab_ = heap.slabWithRoom(shape, platform);
  if (slot) {
    slot.forks_ = heap.forks;
    slot.index_ = slot.slab_->take(program);
    heap.noteTaken(*slot.slab_);
  }
  return slot;
}

Slot::~Slot() {
  if (slab_ == nullptr) {
    return;
  }
  Heap &heap = Heap::get();
  const auto lock = lockProcess();
  if (forks_ == heap.forks) {
    slab_->giveBack(index_);
  }
  heap.noteFreed(*slab_);
}

Places Slot::places() const { return slab_->placesOf(index_); }

} // namespace lockstep::jit
