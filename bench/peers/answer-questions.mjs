/** `answer(question, onChart)` resolves at the end of a run. The time is taken in this process. */
export function answerQuestions(answer) {
  process.on('message', async ({ id, question }) => {
    const start = performance.now();
    const reply = { id };
    await answer(question, (option) => {
      Object.assign(reply, { option, chartMs: performance.now() - start });
    }).catch((error) => {
      reply.error = String(error.stack);
    });
    process.send(reply);
  });
  process.send('ready');
}

/** The option in a model's `echarts` block, if the text has one. */
export function typedOption(text) {
  const [, json] = /```echarts\n(.*)\n```/s.exec(text) ?? [];
  return json && JSON.parse(json);
}
