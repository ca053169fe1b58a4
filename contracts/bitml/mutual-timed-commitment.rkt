#lang bitml

;; Alice and Bob exchange secrets. Whoever misses a deadline loses both stakes to the other.

(participant "Alice" "alice-public-key")
(participant "Bob" "bob-public-key")

(define (Refund)
  (split (1 -> (withdraw "Alice"))
         (1 -> (withdraw "Bob"))))

;; Reveal by the deadline and go on, or else the other party takes everything.
(define (RevealOrLose s deadline Other Rest)
  (choice
   (reveal (s) Rest)
   (after deadline (withdraw Other))))

(contract
 (pre (deposit "Alice" 1 "alice-funding@0")
      (deposit "Bob" 1 "bob-funding@0")
      (secret "Alice" a "hash-of-a")
      (secret "Bob" b "hash-of-b"))

 (ref (RevealOrLose a 1500000 "Bob"
                    (ref (RevealOrLose b 1500144 "Alice" (ref (Refund)))))))
