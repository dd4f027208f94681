; run: @swap(1, 2, 3) == {3, 2, 1}
; run: @member(2) == 30
; run: @copy(1) == {7, 2.5}
; run: @gather(<2, 0>) == <30, 10>

%Record = type {i8, [3 x i32]}
@record = global %Record {i8 1, [3 x i32] [i32 10, i32 20, i32 30]}

define {i16, [2 x i16]} @swap({i16, [2 x i16]} %x) {
  %first = extractvalue {i16, [2 x i16]} %x, 0
  %last = extractvalue {i16, [2 x i16]} %x, 1, 1
  %half = insertvalue {i16, [2 x i16]} %x, i16 %last, 0
  %r = insertvalue {i16, [2 x i16]} %half, i16 %first, 1, 1
  ret {i16, [2 x i16]} %r
}

define i32 @member(i32 %i) {
  %p = getelementptr inbounds %Record, ptr @record, i64 0, i32 1, i32 %i
  %r = load i32, ptr %p
  ret i32 %r
}

define {i8, double} @copy(i1 %c) {
  %slot = alloca {i8, double}
  %x = select i1 %c, {i8, double} {i8 7, double 2.5}, {i8, double} zeroinitializer
  store {i8, double} %x, ptr %slot
  %r = load {i8, double}, ptr %slot
  ret {i8, double} %r
}

define <2 x i32> @gather(<2 x i64> %i) {
  %p = getelementptr %Record, ptr @record, i64 0, i32 1, <2 x i64> %i
  %r = call <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr> %p, i32 4, <2 x i1> <i1 1, i1 1>, <2 x i32> poison)
  ret <2 x i32> %r
}
