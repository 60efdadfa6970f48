;; One pass over some elements of a row, which lie side by side in SIMD vectors. It takes one line of nodes at a time
;; through them all. The addresses are those of the first element: `now` at the stage's start, `low` and `high` its
;; neighbours along the axis, `base` at the step's start, and `next` at the stage's end. `part` is the offset from each
;; to the PML's part of the pressure.
(func (export "{{name}}")
  (param $now i32) (param $low i32) (param $high i32) (param $base i32) (param $next i32) (param $part i32)
  (param $medium i32) (param $bytes i32) (param $share {{scalar}})
  (local $line i32) (local $k i32) (local $ofLine i32) (local $ofNode i32) (local $ofPart i32)
  {{locals}}
  {{shared}}
  (loop $lines
    (local.set $ofLine (i32.mul (local.get $line) (i32.const {{pitch}})))
    (local.set $ofPart (i32.add (local.get $part) (i32.mul (local.get $line) (i32.const {{partPitch}}))))
    ;; Lines are numbered like nodes, leaving out the axis along which they run.
    (local.set $ofNode
      (i32.add (local.get $ofLine)
        (i32.mul (i32.div_u (local.get $line) (i32.const {{nodeStep}})) (i32.const {{skipped}}))))
    {{pointers}}
    (local.set $k (i32.const 0))
    (loop $vectors
      {{step}}
      (br_if $vectors (i32.lt_u (local.tee $k (i32.add (local.get $k) (i32.const 16))) (local.get $bytes))))
    (br_if $lines (i32.lt_u (local.tee $line (i32.add (local.get $line) (i32.const 1))) (i32.const {{lines}})))))
