; lockstep 1
; language: llvm
; A load from one of two places becomes two loads, and the unchosen one breaks noalias.
; known: llvm:O3,cpu=x86-64-v3,interpret
; versions: 22
; fails: wrong-code
; blame: instcombine
; run: @f2(@g20+256, 1), nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g20 = dso_local global [72 x i32] zeroinitializer, align 16

define dso_local void @f2(ptr noalias %0, i1 %1) {
  %3 = getelementptr [4 x i8], ptr %0, i64 3
  br label %4

4:                                                ; preds = %4, %2
  %5 = phi ptr [ %3, %2 ], [ %8, %4 ]
  %6 = select i1 %1, ptr getelementptr (i8, ptr @g20, i64 256), ptr getelementptr (i8, ptr @g20, i64 264)
  %7 = load i32, ptr %6, align 4
  store i32 %7, ptr %5, align 4
  %8 = getelementptr [4 x i8], ptr %5, i64 -1
  %9 = icmp ule ptr %8, %0
  br i1 %9, label %10, label %4

10:                                               ; preds = %4
  ret void
}
