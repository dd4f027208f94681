; run: @first_byte(0x11223344) == 0x11
; run: @lanes(<1, 2>) == 0x0102
; run: @mask(<1, 0, 0, 0>) == 8
; run: @odd_width(0x123) == 0x123
; run: @through_pointer(5) == 5
; run: @wraps(0x100000004) == @words+4

target datalayout = "E-p:32:32-i64:64"

@words = global [2 x i32] zeroinitializer

define i8 @first_byte(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %r = load i8, ptr %slot
  ret i8 %r
}

define i16 @lanes(<2 x i8> %x) {
  %r = bitcast <2 x i8> %x to i16
  ret i16 %r
}

define i4 @mask(<4 x i1> %x) {
  %r = bitcast <4 x i1> %x to i4
  ret i4 %r
}

define i12 @odd_width(i12 %x) {
  %slot = alloca i12
  store i12 %x, ptr %slot
  %r = load i12, ptr %slot
  ret i12 %r
}

define i32 @through_pointer(i32 %x) {
  %value = alloca i32
  %holder = alloca i32
  store i32 %x, ptr %value
  %number = ptrtoint ptr %value to i32
  store i32 %number, ptr %holder
  %p = load ptr addrspace(1), ptr %holder
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}

define ptr @wraps(i64 %i) {
  %r = getelementptr i8, ptr @words, i64 %i
  ret ptr %r
}
