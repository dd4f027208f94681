/* Memory and strings. */

void *memmove(void *to, const void *from, word size) {
  for (word step = 0; step < size; ++step) {
    word index = (word)to < (word)from ? step : size - 1 - step;
    ((byte *)to)[index] = ((const byte *)from)[index];
  }
  return to;
}

void *memcpy(void *to, const void *from, word size) { return memmove(to, from, size); }

#ifdef __hexagon__
void *__hexagon_memcpy_likely_aligned_min32bytes_mult8bytes(void *to, const void *from, word size) {
  return memmove(to, from, size);
}
#endif

void *memset(void *to, int value, word size) {
  for (word index = 0; index < size; ++index) {
    ((byte *)to)[index] = (byte)value;
  }
  return to;
}

int memcmp(const void *one, const void *other, word size) {
  int difference = 0;
  for (word index = 0; index < size && difference == 0; ++index) {
    difference = ((const byte *)one)[index] - ((const byte *)other)[index];
  }
  return difference;
}

int bcmp(const void *one, const void *other, word size) { return memcmp(one, other, size); }

void *memchr(const void *bytes, int wanted, word size) {
  for (byte *place = (byte *)bytes; size != 0; --size, ++place) {
    if (*place == (byte)wanted) {
      return place;
    }
  }
  return 0;
}

word strlen(const char *text) { return (word)((char *)memchr(text, 0, (word)-1) - text); }
char *strchr(const char *text, int wanted) { return memchr(text, wanted, strlen(text) + 1); }

int strncmp(const char *one, const char *other, word size) {
  for (; size != 0 && *one != 0 && *one == *other; --size) {
    ++one;
    ++other;
  }
  return size == 0 ? 0 : (byte)*one - (byte)*other;
}

int strcmp(const char *one, const char *other) { return strncmp(one, other, (word)-1); }
char *strcpy(char *to, const char *from) { return memcpy(to, from, strlen(from) + 1); }
char *stpcpy(char *to, const char *from) { return strchr(strcpy(to, from), 0); }

char *strcat(char *to, const char *from) {
  strcpy(strchr(to, 0), from);
  return to;
}

char *strncpy(char *to, const char *from, word size) {
  for (word index = 0; index < size; ++index) {
    to[index] = *from;
    from += *from != 0;
  }
  return to;
}

/* Each block has a power of two of bytes, and is used again once it is free. */

enum { HEAP_SIZE = 160 << 20, SIZE_CLASSES = 28 };

typedef struct block {
  _Alignas(16) struct block *next_free;
  int size_class;
} block;

static block heap[HEAP_SIZE / sizeof(block)];
static word blocks_taken;
static block *free_blocks[SIZE_CLASSES];

void *malloc(word size) {
  int size_class = 4;
  while (size_class + 1 < SIZE_CLASSES && (word)1 << size_class < size) {
    ++size_class;
  }
  block *found = free_blocks[size_class];
  if (found != 0) {
    free_blocks[size_class] = found->next_free;
    return found + 1;
  }
  found = heap + blocks_taken;
  blocks_taken += 1 + ((word)1 << size_class) / sizeof(block);
  if (blocks_taken > HEAP_SIZE / sizeof(block)) {
    static const char message[] = "the runtime's heap is full\n";
    write(2, message, sizeof message - 1);
    lockstep_system_call(2, 0, 0, EXIT);
  }
  found->size_class = size_class;
  return found + 1;
}

void *calloc(word count, word size) { return memset(malloc(count * size), 0, count * size); }

void free(void *bytes) {
  if (bytes != 0) {
    block *freed = (block *)bytes - 1;
    freed->next_free = free_blocks[freed->size_class];
    free_blocks[freed->size_class] = freed;
  }
}
