;; The time loop of a block of cells, small enough to stay in the first-level cache.
;; Each pass goes once over the block (see pass.wat), so that neighbouring vectors hide each other's latency.
(module
  (import "host" "memory" (memory 1 65536 shared))
  (import "host" "logEvent" (func $logEvent (param $lane i32) (param $step i32) (param $code f64)))
  (import "host" "tellDriver" (func $send (param $lane i32) (param $step i32) (param $part f64)))
  ;; Each thread has its own part of the scratch memory.
  (import "host" "thread" (global $thread i32))
  (import "host" "scratch" (global $scratch i32))
  (import "host" "state" (global $state i32))
  (import "host" "varying" (global $varying i32))
  (import "host" "shared" (global $shared i32))
  (import "host" "recordedCurrents" (global $recorded i32))
  ;; Each incoming projection has three words: the address of its ring, its rows, and the bytes from one row to the
  ;; next.
  (import "host" "arrivals" (global $arrivals i32))

  {{passes}}

  ;; Advances `count` vectors of uncoupled cells, from vector `first`, from `step` to `end`. `outside` and the result
  ;; say whether any voltage lies outside the gate tables, at the start and at the end.
  (func (export "advance")
    (param $first i32) (param $count i32) (param $step i32) (param $end i32)
    (param $nextSample i32) (param $sampleEvery i32) (param $lastStep i32) (param $row i32) (param $rowBytes i32)
    (param $outside i32) (result i32)
    (local $gap i32)
    (loop $steps
      (if (i32.eq (local.get $step) (local.get $nextSample))
        (then
          (drop (call $observe (local.get $first) (local.get $count) (local.get $step) (local.get $row)))
          (local.set $row (i32.add (local.get $row) (local.get $rowBytes)))
          (local.set $gap (i32.sub (local.get $lastStep) (local.get $step)))
          (local.set $nextSample
            (i32.add (local.get $step)
              (select (local.get $gap) (local.get $sampleEvery) (i32.lt_s (local.get $gap) (local.get $sampleEvery)))))))
      (if (i32.eq (local.get $step) (local.get $end)) (then (return (local.get $outside))))

      ;; The fast step assumes that every voltage lies inside the gate tables, and the guarded step does not.
      ;; Either says whether a cell spiked or left the tables. `detect` then says whether one is still outside.
      (if (if (result i32) (local.get $outside)
            (then (call $stepGuarded (local.get $first) (local.get $count) (local.get $step) (i32.const 0)))
            (else (call $stepFast (local.get $first) (local.get $count) (local.get $step) (i32.const 0))))
        (then (local.set $outside (call $detect (local.get $first) (local.get $count) (local.get $step) (i32.const 0))))
        (else (local.set $outside (i32.const 0))))

      (local.set $step (i32.add (local.get $step) (i32.const 1)))
      (br $steps))
    (unreachable)))
