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
