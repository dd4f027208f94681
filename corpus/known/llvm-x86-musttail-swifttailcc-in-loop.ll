; lockstep 1
; language: llvm
; A musttail call that needs less stack than its caller leaves the stack moved.
; known: llvm:O3,cpu=x86-64-v3
; versions: 22
; fails: run-crash
; blame: codegen (dag)
; cause: musttail under tailcc moves the stack
; run: @f0(@g1), @wide5 = 1, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g0 = dso_local global [1 x i64] zeroinitializer, align 16
@g1 = dso_local global [4 x i64] zeroinitializer, align 16
@wide5 = dso_local global i64 0, align 16

define dso_local void @f0(ptr %0) {
  br label %2

2:                                                ; preds = %2, %1
  %3 = phi i32 [ 0, %1 ], [ %9, %2 ]
  %4 = phi ptr [ getelementptr (i8, ptr @g0, i64 168), %1 ], [ %10, %2 ]
  %5 = zext i32 %3 to i64
  %6 = getelementptr { i32, i8, i8, i16 }, ptr %0, i64 %5, i32 0
  %7 = load i64, ptr %6, align 8
  %8 = call swifttailcc i64 @onward5(i64 %7, i32 0)
  store i64 %8, ptr @wide5, align 16
  %9 = add i32 %3, 0
  %10 = getelementptr [8 x i8], ptr %4, i64 -1
  %11 = icmp ne ptr %10, getelementptr (i8, ptr @g0, i64 136)
  br i1 %11, label %2, label %12

12:                                               ; preds = %2
  ret void
}

; Function Attrs: noinline
define dso_local swifttailcc i64 @onward5(i64 %0, i32 %1) #0 {
  %3 = trunc i64 %0 to i1
  br i1 %3, label %4, label %5

4:                                                ; preds = %2
  ret i64 0

5:                                                ; preds = %2
  %6 = musttail call swifttailcc i64 @onward4(i64 0, i64 %0, double 0x8000000000800000, i32 0, i32 0, double 0x7900000000000000, i64 0, i32 0, i64 %0, i32 %1, i64 %0, i32 %1, i32 0)
  ret i64 %6
}

; Function Attrs: noinline
define dso_local swifttailcc i64 @onward4(i64 %0, i64 %1, double %2, i32 %3, i32 %4, double %5, i64 %6, i32 %7, i64 %8, i32 %9, i64 %10, i32 %11, i32 %12) #0 {
  ret i64 1
}

attributes #0 = { noinline }
