; lockstep 1
; language: llvm
; A call with two results is made lane by lane under a mask, and the second result is lost.
; known: llvm:O2,cpu=x86-64-v3
; versions: 22
; fails: wrong-code
; blame: loop-vectorize
; cause: second result of a predicated call
; run: @f0(@g1), @g1 = -15, @g1+8 = [0xd27f53d7, 3, 3, 0x6179561f, 12, 0x5c83fd45, 6], @g1+40 = [7, 14, -9, 11, 2, 1, 5], @g1+72 = [0x50ac5b60, -8], @g1+84 = [13, -5, 11, 4, 4, 0x26d890cf], @g1+112 = [1, 13], @g1+128 = [0x3ca7b7e7, 4, 6, 4, 5], @g1+152 = [3, 1], @g1+164 = [1, 1, 0x7d2b719a, 13, 1, 2], @g1+192 = [0x71985f53, 6], @g1+204 = [8, 0x117aabec, 5, 2, -16, 14], @g1+232 = [8, 7, -3, 0xa8c3ac68, 0x2ed175db, 5, 1, 1, 0x799e71d7, -5, 5, 0xea40a64b, 4, 1, 0xc0c5873, 1, -8, 14, 13, 10, 3, 0xa050b0d5], @g1+324 = [-1, 0x40628a5, 3, 10, 1, 3, -15, 4, 1, 14, 1, 0xff9dbdb5, 1], @g1+380 = [-7, 0x77de52b5, -2, -10, 14, -11, 0x156a3064, -4, -5, 6, -4, 5, 12], @g1+436 = [9, -12, 0x92a0d48d, 11], @g1+456 = [8, 0xcead494e, 8, 0x36aeaedb, 0x2d6df067, 0x5869d3, 13, 0x392b11de, 6, -10, -14, -9, 0xfd75cd2f, 1, 15, 0x856bd0c3], nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g0 = dso_local constant [1 x i32] zeroinitializer, align 16
@g1 = dso_local global [153 x i32] zeroinitializer, align 16
@llvm.compiler.used = appending global [2 x ptr] [ptr @variant8, ptr @variant9], section "llvm.metadata"

define dso_local void @f0(ptr %0) {
  br label %2

2:                                                ; preds = %11, %1
  %3 = phi i32 [ 0, %1 ], [ %12, %11 ]
  %4 = getelementptr [4 x i8], ptr %0, i32 %3
  %5 = load i32, ptr %4, align 4
  %6 = icmp ugt i32 1, %5
  br i1 %6, label %7, label %11

7:                                                ; preds = %2
  %8 = getelementptr [4 x i8], ptr %0, i32 %3
  %9 = call { i32, i32 } @unknown7(i32 %3, i32 %3, i32 0)
  %10 = extractvalue { i32, i32 } %9, 1
  store i32 %10, ptr %8, align 4
  br label %11

11:                                               ; preds = %7, %2
  %12 = add i32 %3, 1
  %13 = icmp uge i32 %12, 130
  br i1 %13, label %14, label %2, !llvm.loop !0

14:                                               ; preds = %11
  ret void
}

declare { i32, i32 } @unknown7(i32, i32, i32) #0

declare { <2 x i32>, <2 x i32> } @variant8(i32, i32, <2 x i32>, <2 x i1>)

declare { <8 x i32>, <8 x i32> } @variant9(i32, <8 x i32>, <8 x i32>, <8 x i1>)

attributes #0 = { "vector-function-abi-variant"="_ZGV_LLVM_M2uuv_unknown7(variant8),_ZGV_LLVM_M8uvv_unknown7(variant9)" }

!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
!2 = !{!"llvm.loop.vectorize.width", i32 8}
