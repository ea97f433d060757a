// Uses queues A and B of HUB through ibmmq: locally, or as a client if it is given an address.
"use strict";
const assert = require("node:assert/strict");
const { promisify } = require("node:util");
const mq = require("ibmmq");

const MQC = mq.MQC;
const address = process.argv[2];

function connect(name) {
    const options = new mq.MQCNO();
    if (address) {
        options.Options |= MQC.MQCNO_CLIENT_BINDING;
        options.ClientConn = Object.assign(new mq.MQCD(), {
            ChannelName: "APP",
            ConnectionName: address,
        });
    }
    return mq.ConnxPromise(name, options);
}

function open(connection, name) {
    const object = Object.assign(new mq.MQOD(), { ObjectName: name });
    return mq.OpenPromise(connection, object, MQC.MQOO_OUTPUT | MQC.MQOO_INPUT_SHARED);
}

function put(queue, text, options = {}) {
    return mq.PutPromise(queue, new mq.MQMD(), Object.assign(new mq.MQPMO(), options), text);
}

function get(queue, options = {}) {
    const descriptor = new mq.MQMD();
    const buffer = Buffer.alloc(1024);
    const length = mq.GetSync(queue, descriptor, Object.assign(new mq.MQGMO(), options), buffer);
    return { text: buffer.toString("utf8", 0, length), backouts: descriptor.BackoutCount };
}

async function checkSyncpoint(connection, queue) {
    await put(queue, "dropped", { Options: MQC.MQPMO_SYNCPOINT });
    await promisify(mq.Back)(connection);
    await put(queue, "kept", { Options: MQC.MQPMO_SYNCPOINT });
    await promisify(mq.Cmit)(connection);
    assert.deepEqual(get(queue, { Options: MQC.MQGMO_SYNCPOINT }), { text: "kept", backouts: 0 });
    await promisify(mq.Back)(connection);
    assert.deepEqual(get(queue), { text: "kept", backouts: 1 });
    assert.throws(() => get(queue), { mqrc: MQC.MQRC_NO_MSG_AVAILABLE });
}

function inquire(connection, handle, name) {
    const options = Object.assign(new mq.MQIMPO(), { Options: MQC.MQIMPO_CONVERT_VALUE });
    return new Promise((resolve, reject) =>
        mq.InqMp(connection, handle, options, new mq.MQPD(), name, Buffer.alloc(1024),
            (error, _name, value) => (error ? reject(error) : resolve(value))));
}

async function checkProperties(connection, queue) {
    const properties = { colour: "teal", count: 42, urgent: true };
    const sent = await promisify(mq.CrtMh)(connection, new mq.MQCMHO());
    const got = await promisify(mq.CrtMh)(connection, new mq.MQCMHO());
    for (const [name, value] of Object.entries(properties))
        await promisify(mq.SetMp)(connection, sent, new mq.MQSMPO(), name, new mq.MQPD(), value);
    await put(queue, "body", { OriginalMsgHandle: sent });
    const options = { Options: MQC.MQGMO_PROPERTIES_IN_HANDLE, MsgHandle: got };
    assert.equal(get(queue, options).text, "body");
    for (const [name, value] of Object.entries(properties))
        assert.equal(await inquire(connection, got, name), value);
}

// Answers each message, until the queue has been empty for a moment.
function answerAll(connection, queue, answers) {
    const options = Object.assign(new mq.MQGMO(), {
        Options: MQC.MQGMO_WAIT,
        MatchOptions: MQC.MQMO_NONE,
        WaitInterval: 100,
    });
    return new Promise((resolve, reject) => {
        mq.Get(queue, new mq.MQMD(), options, (error, _queue, _options, _descriptor, body) => {
            if (!error)
                return mq.PutSync(answers, new mq.MQMD(), new mq.MQPMO(), `re: ${body}`);
            mq.GetDone(queue);
            return error.mqrc === MQC.MQRC_NO_MSG_AVAILABLE ? resolve() : reject(error);
        });
        if (mq.getTuningParameters().useCtl)
            mq.Ctl(connection, MQC.MQOP_START);
    });
}

async function main() {
    await assert.rejects(connect("UNKNOWN"), { mqrc: MQC.MQRC_Q_MGR_NAME_ERROR });
    const connection = await connect("HUB");
    const queue = await open(connection, "A");
    const answers = await open(connection, "B");
    await checkSyncpoint(connection, queue);
    await checkProperties(connection, queue);
    for (const text of ["one", "two", "three"])
        await put(queue, text);
    await answerAll(connection, queue, answers);
    await mq.ClosePromise(queue, MQC.MQCO_NONE);
    await mq.DiscPromise(connection);
    console.log("done");
}

// The package keeps the event loop alive once it has had a consumer.
main().then(() => process.exit(0), (error) => {
    console.error(error);
    process.exit(1);
});
