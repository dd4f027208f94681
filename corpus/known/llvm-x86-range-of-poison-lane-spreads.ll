; lockstep 1
; language: llvm
; A lane that breaks its range is poison, but a shuffle that is dropped moves it to a lane that is not.
; known: llvm:O0
; versions: 22
; fails: wrong-code
; blame: codegen (fast)
; run: @f(<0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0>) == <0, 0, 0, 0, any, 0, any, 0, 0, 0, 0, 0, 0, 0, any, any>, @g0+7 = 1, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g0 = dso_local global [16 x i8] zeroinitializer, align 16

define dso_local <16 x i8> @f(<16 x i8> %0) {
  store <16 x i8> %0, ptr @g0, align 16
  %2 = load <16 x i8>, ptr @g0, align 16, !range !0
  %3 = shufflevector <16 x i8> %2, <16 x i8> %2, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 poison, i32 18, i32 poison, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
  ret <16 x i8> %3
}

!0 = !{i8 0, i8 1}
