      * acknowledge - answers each request on a queue, until none is
      * left. A get and its reply are committed together.
      * usage: acknowledge QMGR QUEUE
      * build: cobc -x -std=ibm -fnotrunc -fstatic-call
      *            -I build/include/cobcpy64 acknowledge.cob
      *            -L build/lib -lmqmcb
       IDENTIFICATION DIVISION.
       PROGRAM-ID. ACKNOWLEDGE.

       DATA DIVISION.
       WORKING-STORAGE SECTION.
       01  MQ-CONSTANTS.        COPY CMQV.
       01  OBJECT-DESCRIPTOR.   COPY CMQODV.
       01  MESSAGE-DESCRIPTOR.  COPY CMQMDV.
       01  GET-OPTIONS.         COPY CMQGMOV.
       01  PUT-OPTIONS.         COPY CMQPMOV.
       01  QMGR-NAME            PIC X(48).
       01  VERB                 PIC X(8).
       01  HCONN                PIC S9(9) BINARY.
       01  HOBJ                 PIC S9(9) BINARY.
       01  OPEN-OPTIONS         PIC S9(9) BINARY.
       01  COMPLETION           PIC S9(9) BINARY.
       01  REASON               PIC S9(9) BINARY.
       01  REASON-SHOWN         PIC 9(4).
       01  REQUEST-CAPACITY     PIC S9(9) BINARY VALUE 1000.
       01  DATA-LENGTH          PIC S9(9) BINARY.
       01  REPLY.
           05  REPLY-OPENING    PIC X(9) VALUE 'received '.
           05  REQUEST          PIC X(1000).

       PROCEDURE DIVISION.
       MAIN.
           ACCEPT QMGR-NAME FROM ARGUMENT-VALUE
           ACCEPT MQOD-OBJECTNAME FROM ARGUMENT-VALUE
           IF MQOD-OBJECTNAME = SPACES
               DISPLAY 'usage: acknowledge QMGR QUEUE' UPON SYSERR
               MOVE 2 TO RETURN-CODE
               STOP RUN
           END-IF

           MOVE 'MQCONN' TO VERB
           CALL 'MQCONN' USING QMGR-NAME HCONN COMPLETION REASON
           PERFORM CHECK-CALL
           MOVE 'MQOPEN' TO VERB
           ADD MQOO-INPUT-SHARED MQOO-FAIL-IF-QUIESCING
               GIVING OPEN-OPTIONS
           CALL 'MQOPEN' USING HCONN OBJECT-DESCRIPTOR OPEN-OPTIONS
               HOBJ COMPLETION REASON
           PERFORM CHECK-CALL

           PERFORM GET-REQUEST
           PERFORM UNTIL REASON = MQRC-NO-MSG-AVAILABLE
               PERFORM CHECK-CALL
               PERFORM PUT-REPLY
               PERFORM GET-REQUEST
           END-PERFORM

           MOVE 'MQDISC' TO VERB
           CALL 'MQDISC' USING HCONN COMPLETION REASON
           PERFORM CHECK-CALL
           STOP RUN.

       GET-REQUEST.
           MOVE MQMI-NONE TO MQMD-MSGID
           MOVE MQCI-NONE TO MQMD-CORRELID
           MOVE MQGMO-SYNCPOINT TO MQGMO-OPTIONS
           MOVE 'MQGET' TO VERB
           CALL 'MQGET' USING HCONN HOBJ MESSAGE-DESCRIPTOR GET-OPTIONS
               REQUEST-CAPACITY REQUEST DATA-LENGTH COMPLETION REASON.

       PUT-REPLY.
           MOVE MQMD-REPLYTOQ TO MQOD-OBJECTNAME
           MOVE MQMD-REPLYTOQMGR TO MQOD-OBJECTQMGRNAME
           MOVE MQMT-REPLY TO MQMD-MSGTYPE
           MOVE MQRO-NONE TO MQMD-REPORT
           MOVE MQMD-MSGID TO MQMD-CORRELID
           ADD MQPMO-SYNCPOINT MQPMO-NEW-MSG-ID GIVING MQPMO-OPTIONS
           ADD LENGTH OF REPLY-OPENING TO DATA-LENGTH
           MOVE 'MQPUT1' TO VERB
           CALL 'MQPUT1' USING HCONN OBJECT-DESCRIPTOR
               MESSAGE-DESCRIPTOR PUT-OPTIONS DATA-LENGTH REPLY
               COMPLETION REASON
           PERFORM CHECK-CALL
           MOVE 'MQCMIT' TO VERB
           CALL 'MQCMIT' USING HCONN COMPLETION REASON
           PERFORM CHECK-CALL.

      * Ending without MQDISC backs out the request in hand.
       CHECK-CALL.
           IF COMPLETION NOT = MQCC-OK
               MOVE REASON TO REASON-SHOWN
               DISPLAY 'acknowledge: ' VERB 'ended with reason '
                   REASON-SHOWN UPON SYSERR
               MOVE 1 TO RETURN-CODE
               STOP RUN
           END-IF.
