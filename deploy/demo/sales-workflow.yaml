kind: workflow
name: Sales Report Process
description: Reads a question, runs the sales report, checks the result and draws it
agent: Sales Report Assistant
suggestedQuestions:
  - Paid sales by region in August 2026
  - 2026年8月各地区订单数
definition:
  steps:
    - id: request
      kind: read
      label: Read the question
      report: sales

    - id: sales
      kind: report
      label: Run the report
      from: request

    - id: check
      kind: branch
      label: Check the result
      cases:
        - when: { sales.empty: true }
          next: nothing
        - when: { sales.truncated: true }
          next: incomplete

    - id: picture
      kind: chart
      label: Draw the chart
      of: sales
      onFailure: undrawn
      next: end

    - id: nothing
      kind: answer
      text: "{{sales.noData}}"

    - id: incomplete
      kind: answer
      text: The result is incomplete, so no chart was drawn. Ask for a shorter period.

    - id: undrawn
      kind: answer
      text: No chart was drawn. {{picture.error}}
